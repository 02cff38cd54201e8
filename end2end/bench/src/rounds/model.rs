use std::sync::{Arc, Mutex, Weak};

use super::batch::Batch;
use crate::model::BareModel;

/// Has the current batch answer.
pub(super) struct Model {
    server: BareModel,
    batch: Arc<Mutex<Weak<Batch>>>,
}

impl Model {
    pub(super) fn start() -> Self {
        let batch = Arc::<Mutex<Weak<Batch>>>::default();
        let current = batch.clone();
        let server = BareModel::start(move |request, arrived| {
            let batch = current.lock().expect("a sound model").upgrade()?;
            Some(batch.answer(request, arrived))
        });
        Self { server, batch }
    }

    pub(super) fn url(&self) -> String {
        self.server.url()
    }

    /// The requests that come while the batch is held belong to it.
    pub(super) fn expect(&self, runs: usize, rounds: usize) -> Arc<Batch> {
        let batch = Arc::new(Batch::new(runs, rounds));
        *self.batch.lock().expect("a sound model") = Arc::downgrade(&batch);
        batch
    }
}
