//! Reserving before a call, and settling after it.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, Iterable, QueryFilter};

use super::call::{Column, Entity};
use super::caps::{self, Cap};
use super::prices::{self, Tariff, cost};
use super::tally::{self, Entries};
use super::{Call, CallState, Dollars, Payer, Scope, Spend};
use crate::agents::{self, Role};
use crate::chats::{self, literal};
use crate::events::{self, SERVER};
use crate::jobs::{self, Change, Lease};
use crate::runs::Usage;
use crate::{Db, PersonId, Result, RunId, Tx, people, tasks};

/// With room for less output than this, a call would only be cut off.
const MIN_OUTPUT_TOKENS: i64 = 256;
const WARNING_SHARE: f64 = 0.8;

/// A run's account, with the caps as they were when it was read. Read it again when its job is woken.
#[derive(Clone, Debug)]
pub struct Meter {
    payer: Payer,
    run: RunId,
    claim: (i64, i32),
    caps: Arc<[Cap]>,
}

/// A call that a run wants to make.
#[derive(Clone, Debug)]
pub struct Quote {
    pub model: String,
    pub tariff: Tariff,
    /// Estimated on the high side.
    pub input_tokens: i64,
    pub max_output_tokens: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grant {
    /// Its `output_tokens` is the most that the model may be asked for.
    Reserved(Call),
    /// It fits only once other calls have been settled.
    Obstructed,
    Capped {
        /// A sentence for a person.
        reason: String,
        /// When the cap's next day or month begins.
        resets_in: Option<Duration>,
    },
}

/// A reserved call, and how it turned out.
#[derive(Clone, Debug)]
pub struct Bill {
    reserved: Call,
    settled: Call,
}

impl Meter {
    pub async fn read(lease: &Lease, run: RunId, payer: Payer) -> Result<Self> {
        // An earlier attempt at the job may have ended in the middle of a call.
        if lease.claim().1 > 1
            && Entity::find().filter(Column::JobId.eq(lease.claim().0)).one(lease.db()).await?.is_some()
        {
            lease.write(async |tx| charge_cut_off_calls(&tx).await).await?;
        }
        Ok(Self { payer, run, claim: lease.claim(), caps: caps::of_payer(lease.db(), payer).await?.into() })
    }

    /// A test counts as a call of the concierge's. No cap refuses it: it is how an admin mends things. It belongs to
    /// no run, so only the tallies keep it.
    pub(super) async fn for_test(db: &Db, person: PersonId) -> Result<Self> {
        let payer = Payer {
            task: None,
            workspace: None,
            person,
            agent: agents::holding(db, Role::Concierge).await?.id,
            sponsor: None,
        };
        Ok(Self { payer, run: RunId(0), claim: (0, 0), caps: Arc::new([]) })
    }

    fn reservation(&self, quote: &Quote, id: i64, output_tokens: i64) -> Call {
        // Any of the input may turn out to be a cache write.
        let most = quote.tariff.at(quote.input_tokens).map(|price| {
            cost([(quote.input_tokens, price.input.max(price.cache_write)), (output_tokens, price.output)])
        });
        Call { input_tokens: quote.input_tokens, output_tokens, cost: most, ..self.empty_call(quote.model.clone(), id) }
    }

    pub(super) fn empty_call(&self, model: String, id: i64) -> Call {
        Call {
            run_id: self.run,
            id,
            task_id: self.payer.task,
            workspace_id: self.payer.workspace,
            person_id: self.payer.person,
            agent_id: self.payer.agent,
            sponsor_id: self.payer.sponsor,
            model,
            state: CallState::Open,
            input_tokens: 0,
            cache_read_tokens: 0,
            cache_write_tokens: 0,
            output_tokens: 0,
            cost: None,
            job_id: Some(self.claim.0),
            job_claim: self.claim.1,
        }
    }

    /// Each cap with its tally.
    pub(super) fn standing<'a>(
        &'a self,
        call: &'a Call,
        tallies: &'a [tally::Model],
    ) -> impl Iterator<Item = (&'a Cap, &'a tally::Model)> {
        self.caps.iter().filter_map(|cap| {
            let key = cap.account().key(call.began());
            Some((cap, tallies.iter().find(|tally| tally.is(&key))?))
        })
    }
}

impl Bill {
    /// `counted` is whether the usage is the server's own count.
    pub fn used(reserved: Call, tariff: &Tariff, usage: Usage, counted: bool) -> Self {
        let [input, cache_read, cache_write, output] =
            [usage.input, usage.cache_read, usage.cache_write, usage.output].map(i64::from);
        let settled = Call {
            state: if counted { CallState::Counted } else { CallState::Estimated },
            input_tokens: input,
            cache_read_tokens: cache_read,
            cache_write_tokens: cache_write,
            output_tokens: output,
            cost: tariff.at(input + cache_read + cache_write).map(|price| {
                cost([
                    (input, price.input),
                    (cache_read, price.cache_read),
                    (cache_write, price.cache_write),
                    (output, price.output),
                ])
            }),
            job_id: None,
            ..reserved.clone()
        };
        Self { reserved, settled }
    }

    pub fn cut_off(reserved: Call) -> Self {
        Self { settled: Call { state: CallState::CutOff, job_id: None, ..reserved.clone() }, reserved }
    }

    pub fn refused(reserved: Call) -> Self {
        let free = Call { input_tokens: 0, output_tokens: 0, cost: Some(Dollars(0)), ..reserved.clone() };
        Self { settled: Call { state: CallState::Refused, job_id: None, ..free }, reserved }
    }
}

/// Settles one call and reserves the next. Done together, they take two statements unless a cap is near.
pub(crate) async fn exchange(
    tx: &Tx,
    meter: &Meter,
    bill: Option<Bill>,
    quote: Option<&Quote>,
) -> Result<Option<Grant>> {
    let id = Utc::now().timestamp_micros().max(bill.as_ref().map_or(0, |bill| bill.reserved.id + 1));
    let wanted = quote.map(|quote| (quote, meter.reservation(quote, id, quote.max_output_tokens)));
    let mut entries = Entries::default();
    if let Some(bill) = &bill {
        entries.release(&bill.reserved);
        entries.charge(&bill.settled);
    }
    if let Some((_, call)) = &wanted {
        entries.reserve(call);
    }
    let tallies = entries.post(tx).await?;
    if let Some(bill) = &bill {
        make_room(tx, &tallies).await?;
        warn(tx, meter, &bill.settled, &tallies).await?;
    }
    let mut settled = bill.map(|bill| bill.settled);
    let grant = match wanted {
        None => None,
        // Others have waited for this room, so it takes its turn with them.
        Some((_, call)) if settled.is_some() && tallies.iter().any(|tally| tally.awaited) => {
            let mut entries = Entries::default();
            entries.release(&call);
            entries.post(tx).await?;
            Some(Grant::Obstructed)
        }
        Some((_, call))
            if meter.standing(&call, &tallies).all(|(cap, tally)| holds(cap, tally, Spend::default(), true)) =>
        {
            Some(Grant::Reserved(call))
        }
        Some((quote, call)) => {
            record(tx, settled.take()).await?;
            Some(fit(tx, meter, quote, call).await?)
        }
    };
    let reserved = if let Some(Grant::Reserved(call)) = &grant { Some(call.clone()) } else { None };
    record(tx, settled.into_iter().chain(reserved)).await?;
    Ok(grant)
}

/// Charges their reservations to the open calls whose leases are gone.
pub(crate) async fn charge_cut_off_calls(tx: &Tx) -> Result<()> {
    let open = Entity::find().filter(Column::JobId.is_not_null()).all(tx.db()).await?;
    if open.is_empty() {
        return Ok(());
    }
    let live = jobs::live_claims(tx).await?;
    for call in open.into_iter().filter(|call| !call.job_id.is_some_and(|job| live.contains(&(job, call.job_claim)))) {
        let (bill, mut entries) = (Bill::cut_off(call), Entries::default());
        entries.release(&bill.reserved);
        entries.charge(&bill.settled);
        make_room(tx, &entries.post(tx).await?).await?;
        record(tx, [bill.settled]).await?;
    }
    Ok(())
}

/// Counts the test of a model.
pub(crate) async fn charge_test(tx: &Tx, person: PersonId, model: String, usage: Usage) -> Result<()> {
    let quote =
        Quote { tariff: Tariff::of(&model, &prices::all(tx).await?), model, input_tokens: 0, max_output_tokens: 0 };
    let meter = Meter::for_test(tx, person).await?;
    let mut entries = Entries::default();
    entries.charge(
        &Bill::used(meter.reservation(&quote, Utc::now().timestamp_micros(), 0), &quote.tariff, usage, true).settled,
    );
    entries.post(tx).await.map(drop)
}

/// Takes back a reservation that went over a cap, and makes the largest that there is room for.
async fn fit(tx: &Tx, meter: &Meter, quote: &Quote, wanted: Call) -> Result<Grant> {
    charge_cut_off_calls(tx).await?;
    let mut entries = Entries::default();
    entries.release(&wanted);
    let tallies = entries.post(tx).await?;
    let with_output = |tokens| meter.reservation(quote, wanted.id, tokens);
    let breaks = |call: &Call, beside_others| {
        meter.standing(&wanted, &tallies).find(|(cap, tally)| !holds(cap, tally, call.spend(), beside_others))
    };

    let least = MIN_OUTPUT_TOKENS.min(quote.max_output_tokens);
    if let Some((cap, tally)) = breaks(&with_output(least), false) {
        return capped(tx, meter, cap, tally).await;
    }
    // The most output that fits, by halving the range in which that lies.
    let (mut fits, mut too_much) = (least, quote.max_output_tokens + 1);
    while too_much - fits > 1 {
        let middle = fits.midpoint(too_much);
        *(if breaks(&with_output(middle), false).is_none() { &mut fits } else { &mut too_much }) = middle;
    }
    let call = with_output(fits);
    if let Some((_, tally)) = breaks(&call, true) {
        tally::set_awaited(tx, tally, true).await?;
        return Ok(Grant::Obstructed);
    }
    let mut entries = Entries::default();
    entries.reserve(&call);
    entries.post(tx).await?;
    Ok(Grant::Reserved(call))
}

pub(super) async fn capped(tx: &Tx, meter: &Meter, cap: &Cap, tally: &tally::Model) -> Result<Grant> {
    // Everyone in the task's workspace reads this, and the use of any other cap tells of other workspaces.
    let is_own = matches!(cap.scope, Scope::Task | Scope::Workspace);
    let (name, usage) = (cap.name(tx).await?, if is_own { cap.usage(tally.spend()) } else { "too little left".into() });
    if let Some(task) = meter.payer.task {
        let capped_by = sea_orm::Set(crate::Json(Some(cap.account())));
        tasks::change(tx, task, tasks::Changes { capped_by, ..Default::default() }).await?;
    }
    let now = Utc::now();
    let resets_in = cap.period.next_begins(now).and_then(|begins| (begins - now).to_std().ok());
    Ok(Grant::Capped { reason: format!("The next call would go over the budget: {name} has {usage}."), resets_in })
}

/// Whether the cap holds with this much more, and with what is reserved if that is to count.
pub(super) fn holds(cap: &Cap, tally: &tally::Model, more: Spend, with_reserved: bool) -> bool {
    let (micros, tokens) = if with_reserved { (tally.reserved_micros, tally.reserved_tokens) } else { (0, 0) };
    cap.dollars.is_none_or(|limit| tally.spend().counted().0 + micros + more.counted().0 <= limit.0)
        && cap.tokens.is_none_or(|limit| tally.tokens + tokens + more.tokens <= limit)
}

async fn make_room(tx: &Tx, tallies: &[tally::Model]) -> Result<()> {
    for tally in tallies.iter().filter(|tally| tally.awaited) {
        tally::set_awaited(tx, tally, false).await?;
        jobs::announce(tx, Change::Room).await?;
    }
    Ok(())
}

/// Tells the owner of each cap that this call has taken past the warning share.
pub(super) async fn warn(tx: &Tx, meter: &Meter, call: &Call, tallies: &[tally::Model]) -> Result<()> {
    let charged = call.spend();
    for (cap, tally) in meter.standing(call, tallies) {
        let now = tally.spend();
        let before = Spend {
            cost: Dollars(now.counted().0 - charged.counted().0),
            tokens: now.tokens - charged.tokens,
            ..Spend::default()
        };
        if cap.share(before) < WARNING_SHARE && cap.share(now) >= WARNING_SHARE {
            let news = format!("{} has {}", cap.name(tx).await?, cap.usage(now));
            let notice = format!("Budget warning: {}. Work stops at the cap.", literal(&news)).into();
            let task = task_of(tx, cap, call).await?;
            match &task {
                Some(task) => chats::tell_owner(tx, task, notice).await?,
                None => chats::tell_person(tx, people::owner(tx).await?, notice).await?,
            }
            events::record(tx, cap.about(task.as_ref()), "cap.near", SERVER, format!("warns that {news}")).await?;
        }
    }
    Ok(())
}

async fn task_of(db: &Db, cap: &Cap, call: &Call) -> Result<Option<tasks::Task>> {
    match call.task_id.filter(|_| cap.scope == Scope::Task) {
        Some(id) => tasks::get(db, id).await.map(Some),
        None => Ok(None),
    }
}

pub(super) async fn record(tx: &Tx, calls: impl IntoIterator<Item = Call>) -> Result<()> {
    let rows: Vec<_> = calls.into_iter().map(IntoActiveModel::into_active_model).collect();
    if !rows.is_empty() {
        let outcome = Column::iter().filter(|column| !matches!(column, Column::RunId | Column::Id | Column::TaskId));
        let replace = OnConflict::columns([Column::RunId, Column::Id]).update_columns(outcome).to_owned();
        Entity::insert_many(rows).on_conflict(replace).exec_without_returning(tx.db()).await?;
    }
    Ok(())
}
