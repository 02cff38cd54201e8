//! Lists are paged by key, so a page costs the same however deep it lies.

use std::str::FromStr;

use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select, Value};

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

    pub(crate) async fn fetch<E: EntityTrait, K: FromStr + ToString + Ord + Clone + Into<Value>>(
        &self,
        db: &Db,
        select: Select<E>,
        by: (E::Column, Order),
        key: fn(&E::Model) -> K,
    ) -> Result<Page<E::Model>> {
        self.fetch_merged(db, vec![select], by, key).await
    }

    /// One page of the rows of several queries together.
    pub(crate) async fn fetch_merged<E: EntityTrait, K: FromStr + ToString + Ord + Clone + Into<Value>>(
        &self,
        db: &Db,
        selects: Vec<Select<E>>,
        (column, order): (E::Column, Order),
        key: fn(&E::Model) -> K,
    ) -> Result<Page<E::Model>> {
        let (size, descending) = (self.size()?, order == Order::Desc);
        let after = self.after.as_deref().map(parse_cursor::<K>).transpose()?;
        let beyond = after.map(|after| if descending { column.lt(after) } else { column.gt(after) });
        let (several, mut items) = (selects.len() > 1, Vec::new());
        for select in selects {
            let select = select.apply_if(beyond.clone(), QueryFilter::filter).order_by(column, order.clone());
            items.extend(select.limit(size as u64 + 1).all(db).await?);
        }
        // One query's order stands, since the database may compare text in its own way.
        if several {
            items.sort_by_key(key);
            if descending {
                items.reverse();
            }
        }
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
