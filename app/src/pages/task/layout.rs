//! Where the tasks of a dependency graph go: in columns, each to the right of all that it waits for.

pub(super) const WIDTH: usize = 168;
pub(super) const HEIGHT: usize = 56;
/// Between two columns.
const GAP: usize = 40;
/// Between two tasks of a column. It is also the room for an arrow that passes through one.
const SPACE: usize = 12;

pub(super) struct Layout {
    /// The top left corner of each task.
    pub(super) corners: Vec<(usize, usize)>,
    /// All the arrows, as an SVG path.
    pub(super) arrows: String,
    pub(super) size: (usize, usize),
}

/// A task, or the place where an arrow passes through a column, so that none runs behind a task.
#[derive(Default)]
struct Slot {
    column: usize,
    height: usize,
    middle: usize,
    /// The slots of the column before that lead to it.
    from: Vec<usize>,
}

impl Layout {
    /// Each edge leads from the index of a task to that of one that waits for it.
    pub(super) fn of(tasks: usize, edges: &[(usize, usize)]) -> Self {
        let mut slots = slots(tasks, edges);
        let columns = slots.iter().map(|slot| slot.column + 1).max().unwrap_or(1);
        let height = (0..columns).map(|column| height_of(&slots, column)).max().unwrap_or_default();
        for column in 0..columns {
            stack(&mut slots, column, height);
        }
        Self {
            corners: slots[..tasks].iter().map(|slot| (slot.left(), slot.middle - HEIGHT / 2)).collect(),
            arrows: slots.iter().map(|slot| slot.arrows(&slots)).collect(),
            size: (columns * (WIDTH + GAP) - GAP, height),
        }
    }
}

fn slots(tasks: usize, edges: &[(usize, usize)]) -> Vec<Slot> {
    let mut slots: Vec<_> = (0..tasks).map(|_| Slot { height: HEIGHT, ..Slot::default() }).collect();
    // No chain is longer than there are tasks.
    for _ in 0..tasks {
        for &(from, to) in edges {
            slots[to].column = slots[to].column.max(slots[from].column + 1);
        }
    }
    for &(mut from, to) in edges {
        for column in slots[from].column + 1..slots[to].column {
            slots.push(Slot { column, from: vec![from], ..Slot::default() });
            from = slots.len() - 1;
        }
        slots[to].from.push(from);
    }
    slots
}

fn height_of(slots: &[Slot], column: usize) -> usize {
    slots.iter().filter(|slot| slot.column == column).map(|slot| slot.height + SPACE).sum()
}

/// Centres a column, with its slots in the order of those that lead to them, so that few arrows cross.
fn stack(slots: &mut [Slot], column: usize, height: usize) {
    let pull = |slot: &Slot| slot.from.iter().map(|&from| slots[from].middle).sum::<usize>() / slot.from.len().max(1);
    let members = (0..slots.len()).filter(|&index| slots[index].column == column);
    let mut order = Vec::new();
    for entry in members.map(|index| (pull(&slots[index]), index)) {
        order.insert(order.partition_point(|&other| other < entry), entry);
    }
    let mut top = (height - height_of(slots, column)) / 2;
    for (_, index) in order {
        let room = slots[index].height + SPACE;
        slots[index].middle = top + room / 2;
        top += room;
    }
}

impl Slot {
    fn left(&self) -> usize {
        self.column * (WIDTH + GAP)
    }

    /// Those that lead to it.
    fn arrows(&self, slots: &[Self]) -> String {
        let (x, y) = (self.left(), self.middle);
        let end = if self.height == 0 { format!("h{WIDTH}") } else { "m-5 -4l5 4l-5 4".into() };
        let arrow = |&from: &usize| {
            let (start, bend, from) = (x - GAP, x - GAP / 2, slots[from].middle);
            format!("M{start} {from}C{bend} {from} {bend} {y} {} {y}H{x}{end}", x - 6)
        };
        self.from.iter().map(arrow).collect()
    }
}
