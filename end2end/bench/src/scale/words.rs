//! Text of the kind that a software team writes. The same number always gives the same text.

use std::hash::{DefaultHasher, Hash, Hasher};

const VERBS: &str = "Fix Add Remove Refactor Document Test Rename Cache Validate Migrate Simplify Translate Log Retry \
    Throttle Paginate Encrypt Monitor Upgrade Split Merge Restore Archive Profile Localise Debounce Export Import";
const AREAS: &str = "cart checkout invoice refund coupon catalogue inventory shipping address account password session \
    search review wishlist newsletter webhook payment subscription warehouse supplier currency tax receipt dashboard \
    report notification image category recommendation loyalty gift delivery return analytics consent sitemap \
    translation permission audit onboarding billing pricing tracking feedback support calendar upload backup";
const PARTS: &str = "total form page query endpoint worker cache index migration button dialog email template schema \
    client parser filter banner export job queue token layout chart table header timeout validation configuration \
    documentation preview history summary counter handler adapter policy limit record connection";
const CIRCUMSTANCES: [&str; 12] = [
    "on phones",
    "after a timeout",
    "for guests",
    "in Safari",
    "under load",
    "at midnight",
    "when the list is empty",
    "for large orders",
    "behind the proxy",
    "during a deployment",
    "with two tabs open",
    "in the German shop",
];
const FAULTS: [&str; 8] = [
    "shows stale values",
    "is counted twice",
    "takes several seconds",
    "loses what was typed",
    "fails without a message",
    "ignores the time zone",
    "rounds the wrong way",
    "has no test",
];

pub(super) fn title(n: usize) -> String {
    let mut dice = Dice::new(("title", n));
    format!("{} the {} {}", dice.word(VERBS), dice.thing(), dice.pick(&CIRCUMSTANCES))
}

pub(super) fn description(n: usize) -> String {
    let mut dice = Dice::new(("description", n));
    let sentences: Vec<_> = (0..=dice.roll(4)).map(|_| dice.sentence()).collect();
    format!("{} See `src/{}/{}.rs`, line {}.", sentences.join(" "), dice.word(AREAS), dice.word(PARTS), dice.roll(900))
}

pub(super) fn remark(n: usize) -> String {
    Dice::new(("remark", n)).sentence()
}

pub(super) fn label(n: usize) -> &'static str {
    Dice::new(("label", n)).word("bug feature chore docs performance security")
}

struct Dice(DefaultHasher);

impl Dice {
    fn new(seed: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        seed.hash(&mut hasher);
        Self(hasher)
    }

    fn sentence(&mut self) -> String {
        format!("The {} {} {}.", self.thing(), self.pick(&FAULTS), self.pick(&CIRCUMSTANCES))
    }

    fn thing(&mut self) -> String {
        format!("{} {}", self.word(AREAS), self.word(PARTS))
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.roll(choices.len())]
    }

    fn roll(&mut self, sides: usize) -> usize {
        self.0.write_u8(0);
        self.0.finish() as usize % sides
    }
}
