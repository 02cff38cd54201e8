use std::collections::BTreeSet;
use std::sync::Arc;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Select};

use crate::WorkspaceId;

/// The workspaces that someone may see. Whatever lies in another does not exist for them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    All,
    Only(Arc<[WorkspaceId]>),
}

impl Reach {
    pub fn holds(&self, workspace: WorkspaceId) -> bool {
        self.ids().is_none_or(|ids| ids.contains(&workspace))
    }

    /// `None` for all.
    pub fn ids(&self) -> Option<&[WorkspaceId]> {
        match self {
            Self::All => None,
            Self::Only(ids) => Some(ids),
        }
    }

    /// The part of it that is wanted. Without a wish, that is all of it.
    pub(crate) fn among(&self, wanted: Option<&[WorkspaceId]>) -> Self {
        wanted.map_or_else(
            || self.clone(),
            |wanted| {
                Self::Only(BTreeSet::from_iter(wanted).into_iter().copied().filter(|&id| self.holds(id)).collect())
            },
        )
    }

    /// [`among`](Self::among), for a filter by one workspace.
    pub(crate) fn at(&self, wanted: Option<WorkspaceId>) -> Self {
        self.among(wanted.as_ref().map(std::slice::from_ref))
    }

    /// The rows whose `column` names one of these workspaces.
    pub(crate) fn limit<E: EntityTrait>(&self, rows: Select<E>, column: E::Column) -> Select<E> {
        match self.ids() {
            Some(ids) => rows.filter(column.is_in(ids.iter().copied())),
            None => rows,
        }
    }

    /// [`limit`](Self::limit), as a query for each workspace. Each can follow an index to its first rows, where one
    /// query would sort all of them, or pass over everyone else's.
    pub(crate) fn split<E: EntityTrait>(&self, rows: Select<E>, column: E::Column) -> Vec<Select<E>> {
        match self.ids() {
            Some(ids) => ids.iter().map(|&id| rows.clone().filter(column.eq(id))).collect(),
            None => vec![rows],
        }
    }
}
