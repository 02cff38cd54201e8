//! Records that were read together load what hangs on them together.
//!
//! The first card of a board that is asked for its agent loads the agents of all the cards. So the number of queries
//! follows the shape of a request and not the length of its lists. Unlike a data loader, this needs no pause to
//! collect keys, and what it loaded goes away with the records, so a later mutation or event never sees it.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;

use muster_domain::{Error, Result};
use tokio::sync::OnceCell;

/// One record of a batch. `L` holds a [`Loader`] for each thing that hangs on such records.
pub(crate) struct Batched<R, L> {
    batch: Arc<(Vec<R>, L)>,
    index: usize,
}

impl<R, L: Default> Batched<R, L> {
    pub(crate) fn all(records: Vec<R>) -> impl Iterator<Item = Self> {
        let batch = Arc::new((records, L::default()));
        (0..batch.0.len()).map(move |index| Self { batch: batch.clone(), index })
    }

    pub(crate) fn alone(record: R) -> Self {
        Self { batch: Arc::new((vec![record], L::default())), index: 0 }
    }

    pub(crate) fn loaders(&self) -> &L {
        &self.batch.1
    }

    /// Those of the whole batch.
    pub(crate) fn records(&self) -> &[R] {
        &self.batch.0
    }

    /// The distinct keys that the records of the whole batch hold.
    pub(crate) fn keys<'a, K: Ord, I: IntoIterator<Item = K>>(&'a self, of: impl Fn(&'a R) -> I) -> Vec<K> {
        let mut keys: Vec<_> = self.batch.0.iter().flat_map(of).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

impl<R, L> Deref for Batched<R, L> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.batch.0[self.index]
    }
}

/// What hangs on the records of one batch, loaded when the first of them asks.
pub(crate) struct Loader<K, V>(OnceCell<Result<HashMap<K, Vec<V>>>>);

/// Gives the values for a whole batch, each with its key.
pub(crate) trait Load<K, V>: Future<Output = Result<Vec<(K, V)>>> {}

impl<K, V, F: Future<Output = Result<Vec<(K, V)>>>> Load<K, V> for F {}

impl<K: Eq + Hash, V> Loader<K, V> {
    pub(crate) async fn many<F: Load<K, V>>(&self, key: K, load: impl FnOnce() -> F) -> Result<&[V]> {
        // Boxed, since a query's future is large and all but one record of the batch never run it.
        let loaded = self.0.get_or_init(|| Box::pin(async { load().await.map(grouped) })).await;
        Ok(loaded.as_ref().map_err(Clone::clone)?.get(&key).map_or(&[], Vec::as_slice))
    }

    pub(crate) async fn optional<F: Load<K, V>>(&self, key: K, load: impl FnOnce() -> F) -> Result<Option<&V>> {
        Ok(self.many(key, load).await?.first())
    }

    /// For a record that the database guarantees.
    pub(crate) async fn one<F: Load<K, V>>(&self, key: K, load: impl FnOnce() -> F) -> Result<&V> {
        let missing = || Error::internal(std::io::Error::other("a record refers to one that is gone"));
        self.optional(key, load).await?.ok_or_else(missing)
    }
}

impl<K, V> Default for Loader<K, V> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

fn grouped<K: Eq + Hash, V>(pairs: Vec<(K, V)>) -> HashMap<K, Vec<V>> {
    let mut groups = HashMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

/// The record that each pair names second, under what it names first. One record may stand under several keys.
pub(crate) fn along<K: Copy, I: Eq + Hash, R: Clone, L: Default>(
    pairs: &[(K, I)],
    records: Vec<R>,
    id: fn(&R) -> I,
) -> impl Iterator<Item = (K, Batched<R, L>)> + use<K, I, R, L> {
    let found: HashMap<_, _> = records.into_iter().map(|record| (id(&record), record)).collect();
    let (keys, records): (Vec<_>, Vec<_>) =
        pairs.iter().filter_map(|(key, id)| Some((*key, found.get(id)?.clone()))).unzip();
    keys.into_iter().zip(Batched::all(records))
}

/// What each pair names second, once each.
pub(crate) fn seconds<K, I: Copy + Ord>(pairs: &[(K, I)]) -> Vec<I> {
    pairs.iter().map(|pair| pair.1).collect::<BTreeSet<_>>().into_iter().collect()
}
