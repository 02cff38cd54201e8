use futures::future::join_all;
use muster_domain::agents::Role;
use muster_domain::jobs::Lease;
use muster_domain::money::caps::{self, Cap, EACH};
use muster_domain::money::prices::{self, Price, Tariff};
use muster_domain::money::{self, Bill, Call, CallState, Dollars, Grant, Meter, Payer, Period, Quote, Scope, Spend};
use muster_domain::pipeline::AdvanceTask;
use muster_domain::runs::{Subject, Transcript, Usage};
use muster_domain::{Error, PageRequest, Result, Standing, TaskId};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::fixture::{Fixture, for_coder, write_with};
use crate::jobs::{Started, Watched, watch};

/// $4 in, $20 out, $0.20 for cache reads and $5 for cache writes.
const OPUS: &str = "claude-opus-5-6";

/// A task's run, in the hands of a worker.
struct Spender {
    task: TaskId,
    transcript: Transcript,
    payer: Payer,
    prices: Vec<Price>,
    started: Started<AdvanceTask>,
}

impl Fixture {
    async fn spender(&self, worker: &mut Watched<AdvanceTask>) -> Spender {
        let task = self.create(for_coder("Work")).await;
        let transcript = self.start_run(Role::Coder, Subject::Work(task)).await;
        let (person, agent) = (self.owner.person(), transcript.run().agent_id);
        let payer = Payer { sponsor: None, task: Some(task), workspace: Some(self.shop.id), person, agent };
        Spender {
            task,
            transcript,
            payer,
            prices: prices::list(self.db(), &self.owner).await.unwrap(),
            started: worker.next().await,
        }
    }

    async fn cap(&self, scope: Scope, subject: i64, period: Period, dollars: f64) -> Result<()> {
        let (owner, cap) = (
            &self.owner,
            Cap { scope, subject, period, dollars: Some(Dollars::entered("dollars", dollars)?), tokens: None },
        );
        write_with!(self.store, [owner], |tx| caps::set(tx, owner, cap, None))
    }

    async fn spent(&self, task: TaskId) -> Spend {
        money::of_tasks(self.db(), &[task]).await.unwrap().remove(&task).unwrap_or_default()
    }
}

impl Spender {
    fn lease(&self) -> &Lease {
        &self.started.lease
    }

    async fn meter(&self) -> Meter {
        Meter::read(self.lease(), self.transcript.run().id, self.payer).await.unwrap()
    }

    async fn reserve(&mut self, model: &str, input_tokens: i64, max_output_tokens: i64) -> Grant {
        let quote =
            Quote { model: model.into(), tariff: Tariff::of(model, &self.prices), input_tokens, max_output_tokens };
        loop {
            let (lease, wakes, meter) = (self.lease().clone(), self.lease().wakes(), self.meter().await);
            if let Some(grant) = self.transcript.save_and_reserve(&lease, wakes, &meter, quote.clone()).await.unwrap() {
                return grant;
            }
        }
    }

    async fn reserved(&mut self, model: &str, input_tokens: i64, max_output_tokens: i64) -> Call {
        match self.reserve(model, input_tokens, max_output_tokens).await {
            Grant::Reserved(call) => call,
            other => panic!("{other:?}"),
        }
    }

    async fn settle(&mut self, call: Call, usage: Usage) {
        let (tariff, meter, lease) = (Tariff::of(&call.model, &self.prices), self.meter().await, self.lease().clone());
        self.transcript.note_bill(&meter, Bill::used(call, &tariff, usage, true));
        self.transcript.save(&lease).await.unwrap();
    }

    async fn spend(&mut self, model: &str, usage: Usage) {
        let call = self.reserved(model, 10, 300).await;
        self.settle(call, usage).await;
    }
}

fn output(tokens: u32) -> Usage {
    Usage { output: tokens, ..Usage::default() }
}

#[tokio::test]
async fn a_call_is_priced_by_kind_of_token_and_shows_for_its_task_agent_model_and_day() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    let mut run = fixture.spender(&mut worker).await;
    run.spend(OPUS, Usage { input: 1000, cache_read: 100_000, cache_write: 2000, output: 500 }).await;
    run.spend("local", Usage { input: 30, ..output(10) }).await;

    let expected = Spend {
        cost: Dollars(4000 + 20_000 + 10_000 + 10_000),
        unpriced_tokens: 40,
        tokens: 103_540,
        cache_read_tokens: 100_000,
        calls: 2,
    };
    let report = money::report(fixture.db(), &fixture.owner).await.unwrap();
    assert_eq!(
        [fixture.spent(run.task).await, report.today, report.month, report.days[29].1, report.agents[0].1],
        [expected; 5]
    );
    assert_eq!(
        report.models.iter().map(|(model, spend)| (model.as_str(), spend.tokens)).collect::<Vec<_>>(),
        [(OPUS, 103_500), ("local", 40)]
    );
    let calls = money::calls_of_task(fixture.db(), run.task, &PageRequest::default()).await.unwrap().items;
    assert_eq!(calls.iter().map(|call| call.cost).collect::<Vec<_>>(), [None, Some(expected.cost)]);
}

#[tokio::test]
async fn a_long_prompt_takes_the_higher_price_and_a_dated_id_that_of_its_model() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    for (input, micros) in [(100_000, 10_000), (100_001, 50_001)] {
        let mut run = fixture.spender(&mut worker).await;
        run.spend("claude-haiku-5-5-20261001", Usage { input, ..Usage::default() }).await;
        assert_eq!(fixture.spent(run.task).await.cost, Dollars(micros));
    }
}

#[tokio::test]
async fn the_output_limit_is_lowered_to_fit_and_then_the_cap_is_named() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    let mut run = fixture.spender(&mut worker).await;
    run.spend(OPUS, output(245_000)).await;

    // $0.10 is left of $5, and the input may cost $0.05.
    let call = run.reserved(OPUS, 10_000, 16_000).await;
    assert_eq!(call.output_tokens, 2500);
    run.settle(call, output(2500)).await;
    let reason = "The next call would go over the budget: the cap of task #1 has used $4.95 (247500 tokens) of $5.00.";
    assert_eq!(run.reserve(OPUS, 10_000, 16_000).await, Grant::Capped { reason: reason.into(), resets_in: None });

    fixture.cap(Scope::Task, run.task.0, Period::Total, 6.0).await.unwrap();
    assert_eq!(run.reserved(OPUS, 10_000, 16_000).await.output_tokens, 16_000);
}

#[tokio::test]
async fn a_model_without_a_price_is_capped_by_tokens() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    let mut run = fixture.spender(&mut worker).await;
    run.spend("local", output(4_990_000)).await;
    assert!(matches!(run.reserve("local", 9000, 500).await, Grant::Reserved(_)));
    assert!(matches!(run.reserve("local", 10_000, 500).await, Grant::Capped { .. }));
}

#[tokio::test]
async fn each_scope_and_period_has_its_cap() {
    for (scope, period) in [Scope::Agent, Scope::Person, Scope::Workspace, Scope::Everything]
        .into_iter()
        .zip([Period::Day, Period::Month].into_iter().cycle())
    {
        let fixture = Fixture::new().await;
        let mut worker = watch(&fixture.store, 9);
        fixture.cap(scope, EACH, period, 1.0).await.unwrap();
        fixture.spender(&mut worker).await.spend(OPUS, output(50_000)).await;
        let grant = fixture.spender(&mut watch(&fixture.store, 9)).await.reserve(OPUS, 10, 300).await;
        // The use of the others would tell of other workspaces.
        let shows_use = scope == Scope::Workspace;
        assert!(
            matches!(&grant, Grant::Capped { resets_in: Some(_), reason } if reason.contains("of $1.00") == shows_use),
            "{scope:?}: {grant:?}"
        );
    }
}

#[tokio::test]
async fn runs_in_parallel_never_overshoot_together_and_use_what_there_is() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    fixture.cap(Scope::Everything, EACH, Period::Day, 1.0).await.unwrap();
    let mut runs = Vec::new();
    for _ in 0..5 {
        runs.push(fixture.spender(&mut worker).await);
    }
    let spend_all = async |(seed, run): (u64, &mut Spender)| {
        let (mut random, mut waits) = (StdRng::seed_from_u64(seed), 0);
        loop {
            match run.reserve(OPUS, 0, 15_000).await {
                Grant::Reserved(call) => {
                    let used = random.random_range(1..=call.output_tokens);
                    run.settle(call, output(used.try_into().unwrap())).await;
                }
                Grant::Obstructed => waits += 1,
                Grant::Capped { .. } => return waits,
            }
        }
    };
    assert!(join_all((0..).zip(&mut runs).map(spend_all)).await.into_iter().sum::<u32>() > 0);
    let spent = money::report(fixture.db(), &fixture.owner).await.unwrap().today.cost;
    assert!((990_000..=1_000_000).contains(&spent.0), "{spent}");
}

#[tokio::test]
async fn a_call_that_is_cut_off_is_charged_its_reservation_and_one_that_is_refused_nothing() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    let mut run = fixture.spender(&mut worker).await;
    let (refused, meter) = (run.reserved(OPUS, 1000, 1000).await, run.meter().await);
    run.transcript.note_bill(&meter, Bill::refused(refused));
    run.reserved(OPUS, 1000, 1000).await;
    assert_eq!(fixture.spent(run.task).await, Spend::default());

    fixture.cancel(run.task).await.unwrap();
    assert_eq!(fixture.spent(run.task).await.cost, Dollars(25_000));
    let calls = money::calls_of_task(fixture.db(), run.task, &PageRequest::default()).await.unwrap().items;
    assert_eq!(calls.iter().map(|call| call.state).collect::<Vec<_>>(), [CallState::CutOff, CallState::Refused]);
    assert!(
        fixture.texts("SELECT span FROM tallies WHERE reserved_micros <> 0 OR reserved_tokens <> 0").await.is_empty()
    );
}

#[tokio::test]
async fn the_owner_is_warned_once_at_four_fifths() {
    let fixture = Fixture::new().await;
    let mut worker = watch(&fixture.store, 9);
    let mut run = fixture.spender(&mut worker).await;
    fixture.pair("7", &fixture.owner).await;
    for tokens in [199_000, 1000, 1000] {
        run.spend(OPUS, output(tokens)).await;
    }
    let warning = "Budget warning: the cap of task #1 has used $4.00 (200000 tokens) of $5.00. Work stops at the cap.";
    assert_eq!(fixture.said_to("7").await[1..], [warning]);
    assert!(fixture.hear("7", "/budget").await.contains("the daily cap has used $4.02 (201000 tokens) of $25.00"));
}

#[tokio::test]
async fn a_cap_that_makes_no_sense_or_is_not_ones_to_set_is_refused() {
    let fixture = Fixture::new().await;
    assert!(matches!(
        fixture.cap(Scope::Task, EACH, Period::Day, 1.0).await,
        Err(Error::Invalid { field: "period", .. })
    ));
    assert!(matches!(fixture.cap(Scope::Workspace, 99, Period::Day, 1.0).await, Err(Error::NotFound(_))));
    for dollars in [-1.0, f64::NAN, 1e300] {
        assert!(matches!(fixture.cap(Scope::Everything, EACH, Period::Day, dollars).await, Err(Error::Invalid { .. })));
    }
    let task = fixture.create(for_coder("Work")).await;
    for actor in [&fixture.person("member", Standing::Member).await, &fixture.agent(Role::Coder, task).await] {
        let cap = Cap {
            scope: Scope::Task,
            subject: task.0,
            period: Period::Total,
            dollars: Some(Dollars(1 << 40)),
            tokens: None,
        };
        assert!(matches!(
            write_with!(fixture.store, [actor], |tx| caps::set(tx, actor, cap, None)),
            Err(Error::Forbidden(_))
        ));
    }
}
