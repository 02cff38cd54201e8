//! Lists are paged by key, so a page costs the same however deep it lies.

use std::str::FromStr;

use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, Select, Value};

use crate::{Db, Error, Result};

const DEFAULT_SIZE: usize = 50;
const MAX_SIZE: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct PageRequest {
    /// 50 if left out, and never more than 200.
    pub first: Option<i32>,
    pub after: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub has_more: bool,
    /// Names the last item. Pass it as `after` to read on.
    pub end_cursor: Option<String>,
}

impl PageRequest {
    pub fn first(count: i32) -> Self {
        Self { first: Some(count), after: None }
    }

    pub(crate) async fn fetch<E: EntityTrait, K: FromStr + ToString + Into<Value>>(
        &self,
        db: &Db,
        mut select: Select<E>,
        (column, order): (E::Column, Order),
        key: fn(&E::Model) -> K,
    ) -> Result<Page<E::Model>> {
        let size = self.size()?;
        if let Some(after) = self.after.as_deref().map(parse_cursor::<K>).transpose()? {
            select = select.filter(if order == Order::Desc { column.lt(after) } else { column.gt(after) });
        }
        let mut items = select.order_by(column, order).limit(size as u64 + 1).all(db).await?;
        let has_more = items.len() > size;
        items.truncate(size);
        Ok(Page { end_cursor: items.last().map(|item| key(item).to_string()), items, has_more })
    }

    /// How many items the page may hold.
    pub fn size(&self) -> Result<usize> {
        let size = self.first.map_or(Ok(DEFAULT_SIZE), usize::try_from);
        Ok(size.map_err(|_| Error::invalid("first", "A page cannot have a negative size."))?.min(MAX_SIZE))
    }
}

pub(crate) fn parse_cursor<K: FromStr>(cursor: &str) -> Result<K> {
    cursor.parse().map_err(|_| Error::invalid("after", "That is not a cursor of this list."))
}
