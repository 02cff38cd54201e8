//! What a program says that it has spent. Nothing can be reserved for that, so a cap stops it only afterwards.

use chrono::Utc;

use super::meter::{capped, holds, record, warn};
use super::tally::Entries;
use super::{Call, CallState, Dollars, Grant, Meter, Spend};
use crate::{PersonId, Result, RunId, Store, Tx};

/// The account of one of a program's sessions. It takes no lease: what was spent counts even if the job has gone.
pub struct Tab {
    store: Store,
    meter: Meter,
    program: String,
    charged: Dollars,
}

impl Tab {
    pub fn new(store: Store, meter: Meter, program: String) -> Self {
        Self { store, meter, program, charged: Dollars(0) }
    }

    /// For when the caps may have changed.
    pub fn set_meter(&mut self, meter: Meter) {
        self.meter = meter;
    }

    /// Takes the session's cost so far. Returns whether that has grown.
    pub async fn charge(&mut self, total: Dollars) -> Result<bool> {
        if total <= self.charged {
            return Ok(false);
        }
        let (meter, call) = (self.meter.clone(), self.call(Dollars(total.0 - self.charged.0)));
        let charge = async move |tx: Tx| {
            let mut entries = Entries::default();
            entries.charge(&call);
            warn(&tx, &meter, &call, &entries.post(&tx).await?).await?;
            record(&tx, Some(call).filter(|call| call.run_id != RunId(0))).await
        };
        self.store.write(charge).await?;
        self.charged = total;
        Ok(true)
    }

    /// [`Grant::Capped`], if any cap has nothing left.
    pub async fn stopped_by(&self) -> Result<Option<Grant>> {
        let (meter, nothing) = (self.meter.clone(), self.call(Dollars(0)));
        let look = async move |tx: Tx| {
            let mut entries = Entries::default();
            entries.reserve(&nothing);
            let (tallies, least) =
                (entries.post(&tx).await?, Spend { cost: Dollars(1), tokens: 1, ..Spend::default() });
            let spent = meter.standing(&nothing, &tallies).find(|(cap, tally)| !holds(cap, tally, least, false));
            match spent {
                Some((cap, tally)) => capped(&tx, &meter, cap, tally).await.map(Some),
                None => Ok(None),
            }
        };
        self.store.write(look).await
    }

    pub(crate) async fn for_test(store: &Store, person: PersonId, program: String) -> Result<Self> {
        Ok(Self::new(store.clone(), Meter::for_test(store.db(), person).await?, program))
    }

    fn call(&self, cost: Dollars) -> Call {
        let call = self.meter.empty_call(self.program.clone(), Utc::now().timestamp_micros());
        Call { state: CallState::Counted, cost: Some(cost), job_id: None, ..call }
    }
}
