//! An artifact's text as HTML that can neither run nor load anything, and no more of it than a page can bear.

use std::io::Cursor;
use std::time::{Duration, Instant};

use async_graphql::{Enum, SimpleObject};
use muster_domain::artifacts::Kind;
use muster_domain::{Error, Result};
use serde::de::IgnoredAny;
use similar::TextDiff;

use crate::highlight::{self, Highlighter};
use crate::patch::{self, DiffLine};
use crate::{markdown, table};

const MAX_LINES: usize = 5000;
const MAX_BYTES: usize = 500_000;
/// For finding a diff, and again for colours. Past it, the diff is coarser and the rest stays plain.
const PATIENCE: Duration = Duration::from_secs(1);
const GARBLED: &str =
    "Some of it is not UTF-8, and cannot be shown or searched. Save it as UTF-8. The download is unchanged.";
const CUT: &str = "Only its start is shown. Download it for the rest.";

#[derive(Default, SimpleObject)]
pub(super) struct ArtifactView {
    /// Null for an image, which `url` shows, and for anything else that is not text.
    html: Option<String>,
    shape: Option<ArtifactShape>,
    /// What the reader should know, such as that only the start is shown.
    notice: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum ArtifactShape {
    Prose,
    /// A `table` with a `thead`.
    Table,
    /// A `span` of the class `line` for each line, highlighted as in a diff. It goes in a `pre`.
    Lines,
}

#[derive(SimpleObject)]
pub(super) struct ArtifactDiff {
    lines: Vec<DiffLine>,
    /// There are more changes than these.
    cut: bool,
}

impl ArtifactView {
    pub(super) async fn of(kind: Kind, path: String, text: String) -> Result<Self> {
        let garbled = text.contains(char::REPLACEMENT_CHARACTER).then(|| GARBLED.into());
        Self::render(kind, path, text).await.map(|view| Self { notice: view.notice.or(garbled), ..view })
    }

    async fn render(kind: Kind, path: String, text: String) -> Result<Self> {
        let (text, notice) = match kind {
            Kind::Markdown => {
                let prose = move || {
                    Self::new(ArtifactShape::Prose, markdown::document_to_html(start(&text)), notice_if_cut(&text))
                };
                return off_thread(prose).await;
            }
            Kind::Csv => match off_thread(move || (table::to_html(&text), text)).await? {
                (Some(table), _) => {
                    return Ok(Self::new(ArtifactShape::Table, table.html, table.cut.then(|| CUT.into())));
                }
                (None, text) => (text, None),
            },
            Kind::Json => off_thread(move || indented(text)).await?,
            _ => (text, None),
        };
        let (shown, notice) = (start(&text).to_owned(), notice.or(notice_if_cut(&text)));
        let html = coloured(move |deadline| {
            let mut highlighter = Highlighter::new(&path, deadline);
            shown.lines().map(|line| format!("<span class=\"line\">{}</span>\n", highlighter.line(line, &[]))).collect()
        });
        Ok(Self::new(ArtifactShape::Lines, html.await?, notice))
    }

    fn new(shape: ArtifactShape, html: String, notice: Option<String>) -> Self {
        Self { html: Some(html), shape: Some(shape), notice }
    }
}

impl ArtifactDiff {
    pub(super) async fn between(path: String, old: String, new: String) -> Result<Self> {
        let hunks = off_thread(move || {
            TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new).unified_diff().to_string()
        })
        .await?;
        let (shown, cut) = (start(&hunks).to_owned(), start(&hunks).len() < hunks.len());
        Ok(Self { lines: coloured(move |deadline| patch::highlighted([&path, &path], &shown, deadline)).await?, cut })
    }
}

/// Without the colours, if they take too long.
async fn coloured<T: Send + 'static>(render: impl Fn(Instant) -> T + Clone + Send + 'static) -> Result<T> {
    let (deadline, again) = (Instant::now() + PATIENCE, render.clone());
    match highlight::in_time(deadline, move || render(deadline)).await {
        Some(done) => Ok(done),
        None => off_thread(move || again(Instant::now())).await,
    }
}

/// JSON that is all on one line is given some. Any other stays as its author laid it out.
fn indented(text: String) -> (String, Option<String>) {
    if let Err(fault) = serde_json::from_str::<IgnoredAny>(&text) {
        return (text, Some(format!("This is not valid JSON: {fault}.")));
    }
    if text.trim().contains('\n') {
        return (text, None);
    }
    // Indentation can make it many times its size, so it stops when there is more than can be shown.
    let mut laid_out = Cursor::new(vec![0; MAX_BYTES + 1].into_boxed_slice());
    _ = jsonxf::Formatter::pretty_printer().format_stream_unbuffered(&mut text.as_bytes(), &mut laid_out);
    (String::from_utf8_lossy(&laid_out.get_ref()[..laid_out.position() as usize]).into_owned(), None)
}

fn start(text: &str) -> &str {
    let lines: usize = text.split_inclusive('\n').take(MAX_LINES).map(str::len).sum();
    &text[..text.floor_char_boundary(lines.min(MAX_BYTES))]
}

fn notice_if_cut(text: &str) -> Option<String> {
    (start(text).len() < text.len()).then(|| CUT.into())
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
