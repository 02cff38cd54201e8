//! A receipt in words. All of it is the server's own, and what others wrote is set apart so that it cannot forge any.

use std::fmt::Write;

use super::{CheckOutcome, Receipt, Verdict, checks, reviews};
use crate::approvals::{self, ApprovalStatus};
use crate::input::abridge;
use crate::pipeline::{fenced, short};
use crate::runs::excerpt;
use crate::{Db, Result, agents, money};

const FLAGGED_PATHS_SHOWN: usize = 3;
const QUOTED_CHARS: usize = 8000;
const OUTPUT_BYTES: usize = 1500;

/// For a pull request's body, in GitHub's Markdown.
pub async fn markdown(db: &Db, receipt: &Receipt) -> Result<String> {
    let (id, ids) = (receipt.task_id, [receipt.id]);
    let quoted = |text: &str| fenced(&abridge(text, QUOTED_CHARS));
    let mut text = format!("## Receipt from Muster\n\nTask {id}, commit {}.\n", span(&receipt.commit));
    for flags in flag_lines(receipt) {
        let _ = write!(text, "\n**Flagged:** {}\n", span(&flags));
    }
    let _ = write!(
        text,
        "\n### Asked\n\n{}\n\n### Its agent says\n\n{}\n\n### Checks\n",
        quoted(&receipt.asked),
        quoted(&receipt.summary)
    );
    if receipt.unchecked {
        text += "\n**Unchecked:** no check applies to this change.\n";
    }
    for check in checks(db, &ids).await? {
        let (seconds, output) = (check.millis as f64 / 1000.0, excerpt(&check.output, OUTPUT_BYTES, None));
        let (name, commit) = (span(&check.name), span(short(&check.commit)));
        let _ = write!(
            text,
            "\n{name} on {commit} {} ({seconds:.1} s).\n\n{}\n",
            check.outcome,
            fenced(&format!("$ {}\n{output}", check.command))
        );
    }
    text += "\n### Reviews\n";
    for review in reviews(db, &ids).await? {
        let verdict = if review.verdict == Verdict::Approve { "passed it" } else { "asked for changes" };
        let agent = span(&agents::get(db, review.agent_id).await?.name);
        let _ = write!(text, "\nIn the {} stage, {agent} {verdict}.\n\n{}\n", review.stage, quoted(&review.summary));
    }
    let approval =
        approvals::for_receipts(db, &ids).await?.pop().filter(|approval| approval.status == ApprovalStatus::Approved);
    let approved = match approval.and_then(|approval| approval.decided_by) {
        Some(person) => format!("Approved in Muster by {}.", span(&person)),
        None => "No person has approved it in Muster.".into(),
    };
    let spend = money::of_tasks(db, &[id]).await?.remove(&id).unwrap_or_default();
    Ok(format!("{text}\n{approved}\n\n### Cost\n\n{}\n", span(&spend.to_string())))
}

/// Plain sentences on how the checks went, and on what is flagged. Work that failed a check never gets this far.
pub(crate) async fn findings(db: &Db, receipt: &Receipt) -> Result<String> {
    let flaky = checks(db, &[receipt.id]).await?.into_iter().filter(|check| check.outcome == CheckOutcome::Flaky);
    let flaky: Vec<_> = flaky.map(|check| check.name).collect();
    let checked = match (receipt.checks_passed, &flaky[..]) {
        (Some(true), []) => "Checks passed.".into(),
        (Some(true), flaky) => format!("FLAKY: {} failed, and passed when run again.", flaky.join(", ")),
        _ => "UNCHECKED: no check applies to this change.".into(),
    };
    Ok(flag_lines(receipt).fold(checked, |text, flags| format!("{text} FLAGGED: {flags}.")))
}

/// Such as "it removes tests (tests/cart.rs)", for each concern.
fn flag_lines(receipt: &Receipt) -> impl Iterator<Item = String> {
    receipt.flags.chunk_by(|one, other| one.concern == other.concern).map(|flags| {
        let more = flags.len().saturating_sub(FLAGGED_PATHS_SHOWN);
        let shown = flags.iter().take(FLAGGED_PATHS_SHOWN).map(|flag| flag.path.clone());
        let paths: Vec<_> = shown.chain((more > 0).then(|| format!("and {more} more"))).collect();
        format!("it {} ({})", flags[0].concern, paths.join(", "))
    })
}

/// A code span on one line, in which mentions and references are only text.
fn span(text: &str) -> String {
    format!("`{}`", text.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'"))
}
