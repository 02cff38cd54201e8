//! The index that finds text by any part of it, in any script and letter case, with punctuation as it was typed.

use sea_orm::sea_query::{Expr, ExprTrait, LikeExpr, Query, SelectStatement};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DbBackend};
use unicode_normalization::UnicodeNormalization;

use crate::input::Field;
use crate::{Db, Json, Result, Tx};

const SEARCH: Field = Field { name: "search", label: "search", max_chars: 500 };
/// The index knows runs of this many characters. A shorter word has to be looked for row by row.
const INDEXED_CHARS: usize = 3;
/// Of one record. Indexing holds up every other write.
const MAX_CHARS: usize = 210_000;

/// A table of text, by the id of the record that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Index(&'static str);

/// What someone looks for: words that must all occur.
#[derive(Clone, Debug)]
pub(crate) struct Words(Vec<String>);

impl Index {
    pub const TASKS: Self = Self("task_words");
    pub const COMMENTS: Self = Self("comment_words");
    pub const ARTIFACTS: Self = Self("artifact_words");

    pub async fn add<'a>(self, tx: &Tx, id: i64, parts: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let text: String = parts.into_iter().flat_map(|part| part.chars().chain(['\n'])).take(MAX_CHARS).collect();
        let mut insert = Query::insert();
        tx.execute(
            insert.into_table(self.0).columns(["rowid", "folded"]).values_panic([id.into(), fold(&text).into()]),
        )
        .await?;
        Ok(())
    }

    pub async fn remove(self, tx: &Tx, id: i64) -> Result<()> {
        tx.execute(Query::delete().from_table(self.0).and_where(Expr::col("rowid").eq(id))).await?;
        Ok(())
    }

    /// Holds for the records that have all of the words. `id` is their own column.
    pub fn finds(self, db: &Db, id: impl ColumnTrait, Words(words): &Words) -> Condition {
        let (long, short): (Vec<_>, Vec<_>) = words.iter().partition(|word| is_indexed(word));
        let has_short = (!short.is_empty()).then(|| {
            Expr::exists(self.having(&short).and_where(Expr::col((self.0, "rowid")).equals(id.as_column_ref())).take())
        });
        let has_long = (!long.is_empty()).then(|| id.in_subquery(self.look_up(db, &long)));
        Condition::all().add_option(has_long).add_option(has_short)
    }

    fn look_up(self, db: &Db, words: &[&String]) -> SelectStatement {
        if db.get_database_backend() == DbBackend::Postgres {
            let indexed = words.iter().map(|&word| Expr::cust_with_values("trigrams @> trigrams($1)", [word]));
            return self.having(words).cond_where(indexed.fold(Condition::all(), Condition::add)).take();
        }
        let phrases: Vec<_> = words.iter().map(|word| format!("\"{}\"", word.replace('"', "\"\""))).collect();
        self.having(&[]).and_where(Expr::cust_with_values("folded MATCH ?", [phrases.join(" ")])).take()
    }

    fn having(self, words: &[&String]) -> SelectStatement {
        let all = words.iter().fold(Condition::all(), |all, word| all.add(Expr::col("folded").like(holding(word))));
        Query::select().column((self.0, "rowid")).from(self.0).cond_where(all).take()
    }
}

impl Words {
    /// `None` for blank text.
    pub fn new(text: Option<&str>) -> Result<Option<Self>> {
        let words: Vec<String> =
            fold(&SEARCH.or_empty(text.unwrap_or_default())?).split_whitespace().map(Into::into).collect();
        Ok((!words.is_empty()).then_some(Self(words)))
    }

    /// Whether the index can say where to look for them.
    pub fn are_indexed(&self) -> bool {
        self.0.iter().any(|word| is_indexed(word))
    }

    pub fn all_in(&self, text: &str) -> bool {
        let text = fold(text);
        self.0.iter().all(|word| text.contains(word))
    }

    /// The text from a little before the first of the words that it has.
    pub fn excerpt(&self, text: &str) -> String {
        const WORDS_BEFORE: usize = 5;
        const WORDS: usize = 30;
        const CHARS: usize = 140;
        let found =
            text.split_whitespace().map(fold).position(|theirs| self.0.iter().any(|word| theirs.contains(word)));
        let skipped = found.unwrap_or_default().saturating_sub(WORDS_BEFORE);
        let words: Vec<_> = text.split_whitespace().skip(skipped).take(WORDS).collect();
        format!("{}{}", if skipped > 0 { "…" } else { "" }, crate::abridge(&words.join(" "), CHARS))
    }
}

/// Holds for the records with this in their list of tags, however it was typed. The index only narrows them down.
pub(crate) fn tagged(
    db: &Db,
    index: Index,
    [id, tags]: [impl ColumnTrait; 2],
    tag: Option<&str>,
) -> Result<Option<Condition>> {
    let (Some(words), Some(tag)) = (Words::new(tag)?, tag) else { return Ok(None) };
    Ok(Some(index.finds(db, id, &words).add(tags.like(holding(&Json(SEARCH.line(&tag.to_lowercase())?).text())))))
}

/// The same for all spellings that differ only in letter case, accents or width. By way of upper case, so that `ß`
/// meets `SS`, and the two small sigmas each other.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    plain.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

fn is_indexed(word: &str) -> bool {
    word.chars().count() >= INDEXED_CHARS
}

fn holding(part: &str) -> LikeExpr {
    let literal = part.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    LikeExpr::new(format!("%{literal}%")).escape('!')
}
