//! Who talks to whom: the parties in a ring, and an arrow for each way that messages have gone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::f64::consts::TAU;

use html_escape::encode_text;
use muster_domain::messages::Party;
use muster_domain::messages::links::Link;

use crate::entry::{Entry, count, excerpt};
use crate::messages::places::Parties;

/// More would be a thicket.
const MOST_PARTIES: usize = 16;
const NAME_CHARS: usize = 12;
const RING: f64 = 160.0;
const DOT: f64 = 8.0;
/// How far an arrow bows to its side, as a part of its length. It keeps the two ways between a pair apart.
const BOW: f64 = 0.12;
const FRAME: &str = r#"<svg class="talk" viewBox="-340 -215 680 430" role="img" aria-label="Who talks to whom">
<marker id="talk-tip" viewBox="0 0 10 10" refX="3" refY="5" markerWidth="12" markerHeight="12"
markerUnits="userSpaceOnUse" orient="auto"><polygon points="0,0 10,5 0,10"/></marker>"#;

type Point = (f64, f64);

pub(super) struct Graph {
    /// Sender, reader and how many messages, over all the workspaces. The busiest first.
    arrows: Vec<(Party, Party, i64)>,
    parties: Parties,
}

impl Graph {
    pub(super) fn new(links: &[Link], parties: Parties) -> Self {
        let mut sums = BTreeMap::<_, i64>::new();
        for link in links {
            *sums.entry((link.sender, link.reader)).or_default() += link.count;
        }
        let mut arrows: Vec<_> = sums.into_iter().map(|((sender, reader), sum)| (sender, reader, sum)).collect();
        arrows.sort_by_key(|&(.., sum)| Reverse(sum));
        Self { arrows, parties }
    }

    /// The same in words, and with those that the drawing has no room for.
    pub(super) fn entries(&self) -> Vec<Entry> {
        let entry = |&(sender, reader, sum): &(Party, Party, i64)| Entry {
            id: format!("{sender}-{reader}").into(),
            title: format!("{} → {}", self.parties.name(sender), self.parties.name(reader)),
            notes: vec![count(sum, "message")],
            ..Entry::default()
        };
        self.arrows.iter().map(entry).collect()
    }

    pub(super) fn svg(&self) -> Option<String> {
        let (&(.., most), ring) = (self.arrows.first()?, self.ring());
        let direction = |party| {
            let (y, x) = (TAU * ring.iter().position(|&one| one == party)? as f64 / ring.len() as f64).sin_cos();
            Some((-x, -y))
        };
        let arrows = self.arrows.iter().filter(|(sender, reader, _)| sender != reader);
        let arrows = arrows.filter_map(|&(sender, reader, sum)| {
            Some(arrow(direction(sender)?, direction(reader)?, 1.0 + 3.0 * sum as f64 / most as f64))
        });
        let dots = ring.iter().filter_map(|&party| Some(dot(direction(party)?, party, &self.parties.name(party))));
        Some(format!("{FRAME}{}</svg>", arrows.chain(dots).collect::<String>()))
    }

    /// The ends of the busiest arrows, in an order that new messages do not change.
    fn ring(&self) -> Vec<Party> {
        let mut ring = Vec::new();
        for party in self.arrows.iter().flat_map(|&(sender, reader, _)| [sender, reader]) {
            if ring.len() < MOST_PARTIES && !ring.contains(&party) {
                ring.push(party);
            }
        }
        ring.sort_unstable();
        ring
    }
}

/// Its ends are directions from the ring's centre.
fn arrow(from: Point, to: Point, width: f64) -> String {
    let (from, to) = ((from.0 * RING, from.1 * RING), (to.0 * RING, to.1 * RING));
    let bend = (from.0.midpoint(to.0) + (to.1 - from.1) * BOW, from.1.midpoint(to.1) - (to.0 - from.0) * BOW);
    let short_of = |(x, y): Point, gap: f64| {
        let part = gap / (bend.0 - x).hypot(bend.1 - y);
        format!("{:.1} {:.1}", x + (bend.0 - x) * part, y + (bend.1 - y) * part)
    };
    let path = format!("M{} Q{:.1} {:.1} {}", short_of(from, DOT * 1.5), bend.0, bend.1, short_of(to, DOT * 2.6));
    format!(r#"<path d="{path}" stroke-width="{width:.1}" marker-end="url(#talk-tip)"/>"#)
}

fn dot((x, y): Point, party: Party, name: &str) -> String {
    let (anchor, gap) = match x {
        ..-0.1 => ("end", DOT * 2.0),
        0.1.. => ("start", DOT * 2.0),
        _ => ("middle", DOT * 4.0),
    };
    let class = if party.person().is_some() { "person" } else { "agent" };
    let circle = format!(r#"<circle cx="{:.1}" cy="{:.1}" r="{DOT}"/>"#, x * RING, y * RING);
    let text = format!(r#"<text x="{:.1}" y="{:.1}" text-anchor="{anchor}">"#, x * (RING + gap), y * (RING + gap));
    let label = excerpt(name, NAME_CHARS);
    format!(
        r#"<g class="{class}"><title>{}</title>{circle}{text}{}</text></g>"#,
        encode_text(name),
        encode_text(&label)
    )
}
