//! What a task's agents were told, said and did. It only grows, so each step is read once.

use cynic::{Enum, Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{Agent, PageInfo, PageOf, PageOfFields, Query, schema},
    clock::Time,
    components::{Ago, Output, Prose},
    live::Change,
};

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

#[derive(QueryFragment, Clone, PartialEq)]
struct Step {
    id: Id,
    kind: StepKind,
    agent: Agent,
    html: Option<String>,
    tool: Option<ToolUse>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ToolUse {
    label: String,
    output: String,
    failed: bool,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum StepKind {
    Prompt,
    Prose,
    Tool,
    Compaction,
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
        Self { story, query }
    }

    pub(super) fn view(self) -> AnyView {
        let story = self.story;
        self.query.view(move |data| {
            let absorb = move || _ = data.get().task.map(|task| story.write().absorb(task));
            absorb();
            Effect::new(absorb);
            let places = move || story.read().steps.iter().map(|step| step.id.clone()).enumerate().collect::<Vec<_>>();
            view! {
                <div class="follow-end transcript" tabindex="0">
                    <div>
                        <For
                            each=places
                            key=|(_, id)| id.clone()
                            children=move |(index, _)| story.read_untracked().step(index)
                        />
                        <p class="if-empty">"What the agents say and do will appear here once one starts."</p>
                    </div>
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
        let Step { kind, agent, html, tool, created_at, .. } = self.steps.get(index)?.clone();
        let takes_over = self.steps[..index].last().is_none_or(|before| before.agent != agent);
        let speaker = takes_over.then(|| view! { <p class="speaker"><b>{agent.name}</b> <Ago time=created_at /></p> });
        let html = html.unwrap_or_default();
        let body = match (kind, tool) {
            (_, Some(tool)) => tool_use(tool),
            (StepKind::Prompt, _) => {
                view! { <details class="prompt"><summary>"Was given instructions"</summary> <Prose html /></details> }
                    .into_any()
            }
            (StepKind::Compaction, _) => {
                view! { <p class="compaction">"Earlier steps were shortened to fit the model's context"</p> }.into_any()
            }
            _ => view! { <Prose html /> }.into_any(),
        };
        Some((speaker, body).into_any())
    }
}

fn tool_use(ToolUse { label, output, failed }: ToolUse) -> AnyView {
    view! {
        <details class="tool">
            <summary>
                <span class="doing">{label}</span>
                {failed.then(|| view! { <span class="failed">"failed"</span> })}
            </summary>
            <Output text=output />
        </details>
    }
    .into_any()
}
