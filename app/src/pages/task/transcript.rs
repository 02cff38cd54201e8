//! What a task's agents were told, said and did. It only grows, so each step is read once.

use std::time::Duration;

use cynic::{Id, Operation, QueryFragment};
use icondata_lu::LuArrowDown;
use leptos::{html::Div, prelude::*};

use super::step::Step;
use crate::{
    api::{PageInfo, PageOf, PageOfFields, Query, schema},
    components::{Button, Icon},
    live::{Change, Live, Writing},
};

/// How long the text of a turn that has ended waits for its step. One that was cut off gets none.
const LINGER: Duration = Duration::from_secs(1);
/// From this many pixels above the end, the way back is offered.
const AWAY: i32 = 48;

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "PageOf")]
struct NewSteps {
    #[arguments(id: $id)]
    task: Option<Task>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "PageOf")]
struct Task {
    id: Id,
    #[arguments(first: 200, after: $after)]
    transcript: StepConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct StepConnection {
    nodes: Vec<Step>,
    page_info: PageInfo,
}

/// The steps that have been read so far.
#[derive(Default)]
struct Story {
    task: Option<Id>,
    steps: Vec<Step>,
    cursor: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Transcript {
    story: RwSignal<Story>,
    query: Query<NewSteps>,
}

impl Transcript {
    /// Each answer moves the cursor, which asks for the next, until one brings nothing new.
    pub(super) fn new(task: Memo<Id>) -> Self {
        let story = RwSignal::new(Story::default());
        let operation = move || {
            let id = task.get();
            let after = story.with(|story| story.cursor.clone().filter(|_| story.task.as_ref() == Some(&id)));
            Operation::query(PageOf { id, after })
        };
        let query = Query::new(operation, move |change: &Change| change.concerns_task(&task.read_untracked()));
        watch(task);
        Self { story, query }
    }

    pub(super) fn view(self) -> AnyView {
        let story = self.story;
        self.query.view(move |data| {
            let absorb = move || _ = data.get().task.map(|task| story.write().absorb(task));
            absorb();
            Effect::new(absorb);
            let places = move || story.read().steps.iter().map(|step| step.id.clone()).enumerate().collect::<Vec<_>>();
            let (scroller, away) = (NodeRef::<Div>::new(), RwSignal::new(false));
            // It counts from its end, upwards in negative numbers.
            let scrolled = move |_| away.set(scroller.get().is_some_and(|scroller| scroller.scroll_top() < -AWAY));
            let follow = move || _ = scroller.get().map(|scroller| scroller.set_scroll_top(0));
            view! {
                <div class="follow-end transcript" tabindex="0" node_ref=scroller on:scroll=scrolled>
                    <div>
                        <For
                            each=places
                            key=|(_, id)| id.clone()
                            children=move |(index, _)| story.read_untracked().step(index)
                        />
                        {writing(story)}
                        <p class="if-empty">"What the agents say and do will appear here once one starts."</p>
                    </div>
                </div>
                <div class="to-the-end" hidden=move || !away.get()>
                    <Button on_click=follow><Icon icon=LuArrowDown /> "Jump to the end"</Button>
                </div>
            }
        })
    }
}

impl Story {
    fn absorb(&mut self, Task { id, transcript }: Task) {
        if self.task.as_ref() != Some(&id) {
            *self = Self { task: Some(id), ..Self::default() };
        }
        for step in transcript.nodes {
            // Two reads can start from the same cursor.
            if self.steps.iter().all(|known| known.id != step.id) {
                self.steps.push(step);
            }
        }
        self.cursor = transcript.page_info.end_cursor.or(self.cursor.take());
    }

    fn step(&self, index: usize) -> Option<AnyView> {
        Some(self.steps.get(index)?.clone().view(self.steps[..index].last()))
    }
}

/// The text that is being written. It stays a moment after its turn, until the step that holds it has been read.
fn writing(story: RwSignal<Story>) -> AnyView {
    let (live, shown) = (expect_context::<Live>(), RwSignal::new(None::<Writing>));
    let settle = move || {
        if live.writing.read_untracked().is_none() {
            shown.try_set(None);
        }
    };
    Effect::new(move || match live.writing.get() {
        Some(writing) => shown.set(Some(writing)),
        None => set_timeout(settle, LINGER),
    });
    Effect::new(move || {
        story.track();
        settle();
    });
    let paragraph = move || {
        let Writing { agent, text } = shown.get()?;
        let takes_over = story.read().steps.last().is_none_or(|last| last.agent.name != agent);
        Some(view! {
            {takes_over.then(|| view! { <p class="speaker"><b>{agent}</b></p> })}
            <p class="writing verbatim">{text}</p>
        })
    };
    paragraph.into_any()
}

/// Has the socket bring what the task's agent writes, for as long as the page is open.
fn watch(task: Memo<Id>) {
    let watched = expect_context::<Live>().watched;
    Effect::new(move || {
        watched.set(Some(task.get()));
        on_cleanup(move || _ = watched.try_set(None));
    });
}
