use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use muster_agents::models::{HttpModel, Model};
use muster_domain::models::Provider;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{anthropic, endpoint, event_stream, hello, openai, server};

#[test]
fn splitting_the_bytes_anywhere_gives_the_same_turn() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let next = Arc::new(Mutex::new(Vec::<Bytes>::new()));
    let chunks = next.clone();
    let server = runtime.block_on(server(move || event_stream(futures::stream::iter(chunks.lock().unwrap().clone()))));
    let model = HttpModel::new();

    for (provider, stream) in [(Provider::Anthropic, anthropic::FULL), (Provider::OpenAi, openai::FULL)] {
        let read = |line_end: &str, sizes: &[usize]| {
            *next.lock().unwrap() = split(stream.replace('\n', line_end).into(), sizes);
            runtime.block_on(model.answer(&endpoint(provider, server.url()), hello())).unwrap()
        };
        let whole = read("\n", &[usize::MAX]);
        assert_eq!(read("\r\n", &[1]), whole);

        let config = Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let splits = (prop::sample::select(vec!["\n", "\r\n", "\r"]), prop::collection::vec(1..90usize, 1..20));
        let outcome = TestRunner::new(config).run(&splits, |(line_end, sizes)| {
            prop_assert_eq!(&read(line_end, &sizes), &whole);
            Ok(())
        });
        outcome.unwrap();
    }
}

fn split(mut bytes: Bytes, sizes: &[usize]) -> Vec<Bytes> {
    let chunks = sizes.iter().cycle().map(|&size| bytes.split_to(size.min(bytes.len())));
    chunks.take_while(|chunk| !chunk.is_empty()).collect()
}
