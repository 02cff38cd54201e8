//! Running sums, so that checking a cap costs the same however many calls there have been.

use std::collections::BTreeMap;

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;
use sea_orm::{Condition, IntoActiveModel};

use super::account::Key;
use super::{Call, Dollars, Scope, Spend};
use crate::{Result, Tx};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "tallies")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub scope: Scope,
    #[sea_orm(primary_key, auto_increment = false)]
    pub span: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub subject: String,
    /// A run waits for one of its reservations to be settled.
    pub awaited: bool,
    pub micros: i64,
    pub unpriced_tokens: i64,
    pub tokens: i64,
    pub cache_read_tokens: i64,
    pub calls: i64,
    pub reserved_micros: i64,
    pub reserved_tokens: i64,
}
crate::store::entity!();

impl Model {
    pub fn spend(&self) -> Spend {
        let Self { micros, unpriced_tokens, tokens, cache_read_tokens, calls, .. } = *self;
        Spend { cost: Dollars(micros), unpriced_tokens, tokens, cache_read_tokens, calls }
    }

    pub fn is(&self, (scope, span, subject): &Key) -> bool {
        self.scope == *scope && self.span == *span && self.subject == *subject
    }
}

/// Amounts to add to tallies, gathered so that one statement adds them all.
#[derive(Default)]
pub(super) struct Entries(BTreeMap<Key, Model>);

impl Entries {
    pub fn reserve(&mut self, call: &Call) {
        self.add_reserved(call, 1);
    }

    pub fn release(&mut self, call: &Call) {
        self.add_reserved(call, -1);
    }

    pub fn charge(&mut self, call: &Call) {
        let spend = call.spend();
        for key in call.keys() {
            let entry = self.entry(key);
            entry.micros += spend.cost.0;
            entry.unpriced_tokens += spend.unpriced_tokens;
            entry.tokens += spend.tokens;
            entry.cache_read_tokens += spend.cache_read_tokens;
            entry.calls += spend.calls;
        }
    }

    /// Returns the tallies as they are afterwards.
    pub async fn post(self, tx: &Tx) -> Result<Vec<Model>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let sums = [
            Column::Micros,
            Column::UnpricedTokens,
            Column::Tokens,
            Column::CacheReadTokens,
            Column::Calls,
            Column::ReservedMicros,
            Column::ReservedTokens,
        ];
        let sums =
            sums.map(|sum| (sum, sea_orm::ExprTrait::add(Expr::col((Entity, sum)), Expr::col(("excluded", sum)))));
        let add = OnConflict::columns([Column::Scope, Column::Span, Column::Subject]).values(sums).to_owned();
        let rows = self.0.into_values().map(IntoActiveModel::into_active_model);
        Ok(Entity::insert_many(rows).on_conflict(add).exec_with_returning(tx.db()).await?)
    }

    fn add_reserved(&mut self, call: &Call, sign: i64) {
        let spend = call.spend();
        for key in call.keys() {
            let entry = self.entry(key);
            entry.reserved_micros += sign * spend.counted().0;
            entry.reserved_tokens += sign * spend.tokens;
        }
    }

    fn entry(&mut self, key: Key) -> &mut Model {
        self.0.entry(key).or_insert_with_key(|(scope, span, subject)| Model {
            scope: *scope,
            span: span.clone(),
            subject: subject.clone(),
            awaited: false,
            micros: 0,
            unpriced_tokens: 0,
            tokens: 0,
            cache_read_tokens: 0,
            calls: 0,
            reserved_micros: 0,
            reserved_tokens: 0,
        })
    }
}

pub(super) async fn set_awaited(tx: &Tx, tally: &Model, awaited: bool) -> Result<()> {
    let this = is(&(tally.scope, tally.span.clone(), tally.subject.clone()));
    Entity::update_many().col_expr(Column::Awaited, awaited.into()).filter(this).exec(tx.db()).await?;
    Ok(())
}

pub(super) fn is((scope, span, subject): &Key) -> Condition {
    Condition::all().add(Column::Scope.eq(*scope)).add(Column::Span.eq(span)).add(Column::Subject.eq(subject))
}
