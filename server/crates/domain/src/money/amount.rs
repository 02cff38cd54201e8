use std::fmt;

use crate::{Error, Result};

const MICROS: f64 = 1e6;
/// Far above any real cap or price, and far below where sums could overflow.
const MAX_DOLLARS: f64 = 1e7;

/// US dollars, in millionths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, sea_orm::DeriveValueType)]
pub struct Dollars(pub i64);

impl Dollars {
    /// From what a person entered.
    pub fn entered(field: &'static str, dollars: f64) -> Result<Self> {
        if !(0.0..=MAX_DOLLARS).contains(&dollars) {
            return Err(Error::invalid(field, format!("An amount is between 0 and {MAX_DOLLARS} dollars.")));
        }
        Ok(Self((dollars * MICROS).round() as i64))
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / MICROS
    }
}

/// In cents, unless that would show something as nothing.
impl fmt::Display for Dollars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if (1..10_000).contains(&self.0) { 4 } else { 2 };
        write!(f, "${:.decimals$}", self.as_f64())
    }
}

/// What some calls came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spend {
    /// Of the calls whose model has a price.
    pub cost: Dollars,
    /// The tokens of the others.
    pub unpriced_tokens: i64,
    /// Input, cached or not, and output.
    pub tokens: i64,
    pub cache_read_tokens: i64,
    pub calls: i64,
}

impl Spend {
    /// What counts against a cap in money. A million tokens without a price count as a dollar, so that such a cap is
    /// also a cap in tokens for them.
    pub fn counted(self) -> Dollars {
        Dollars(self.cost.0 + self.unpriced_tokens)
    }
}

impl std::iter::Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            cost: Dollars(sum.cost.0 + part.cost.0),
            unpriced_tokens: sum.unpriced_tokens + part.unpriced_tokens,
            tokens: sum.tokens + part.tokens,
            cache_read_tokens: sum.cache_read_tokens + part.cache_read_tokens,
            calls: sum.calls + part.calls,
        })
    }
}

impl fmt::Display for Spend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cost, self.unpriced_tokens) {
            // A program reports only its cost.
            (cost @ Dollars(1..), 0) if self.tokens == 0 => write!(f, "{cost}"),
            (cost, 0) => write!(f, "{cost} ({} tokens)", self.tokens),
            (Dollars(0), tokens) => write!(f, "{tokens} tokens without a price"),
            (cost, tokens) => write!(f, "{cost} and {tokens} tokens without a price"),
        }
    }
}
