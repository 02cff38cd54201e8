//! The stages of a pipeline that is being edited. Only their order is held here: their text lives in their fields.

use cynic::InputObject;
use icondata_lu::{LuArrowDown, LuArrowUp, LuX};
use leptos::{prelude::*, wasm_bindgen::JsCast, web_sys::HtmlElement};

use super::purpose;
use crate::{
    api::{Stage, schema},
    components::*,
};

const DELIVERIES: [Stage; 2] = [Stage::Merge, Stage::PullRequest];

#[derive(InputObject)]
pub(super) struct PipelineStageInput {
    stage: Stage,
    paths: Vec<String>,
    name: Option<String>,
    command: Option<String>,
    timeout_seconds: Option<i32>,
}

#[derive(Clone, Copy)]
pub(super) struct Stages {
    fields: Fields,
    rows: RwSignal<Vec<Row>>,
    /// A row that is replaced gives its key to no other, or its fields would keep their text.
    last_key: StoredValue<usize>,
}

#[derive(Clone, PartialEq)]
struct Row {
    key: usize,
    /// What its fields start with.
    first: PipelineStage,
}

impl Stages {
    pub(super) fn new(fields: Fields) -> Self {
        Self { fields, rows: RwSignal::default(), last_key: StoredValue::default() }
    }

    pub(super) fn replace(self, stages: Vec<PipelineStage>) {
        self.rows.set(stages.into_iter().map(|first| self.new_row(first)).collect());
    }

    pub(super) fn read(self) -> Vec<PipelineStageInput> {
        let read = |row: &Row| {
            let fields = self.fields.part(row.key);
            let delivery = DELIVERIES.into_iter().find(|stage| stage.label() == fields.text("stage"));
            PipelineStageInput {
                stage: delivery.unwrap_or(row.first.stage),
                paths: fields.lines("paths"),
                name: fields.filled("name"),
                command: fields.filled("command"),
                timeout_seconds: fields.number("timeoutSeconds").map(|seconds| seconds as i32),
            }
        };
        self.rows.read_untracked().iter().map(read).collect()
    }

    pub(super) fn view(self) -> AnyView {
        each(move || self.rows.get(), |row| row.key.to_string(), move |row| self.row(row.get()))
    }

    /// Only checks can be there more than once.
    pub(super) fn add_button(self, stage: Stage) -> AnyView {
        let is_check = stage == Stage::Checks;
        let add = move || {
            let command = is_check.then(String::new);
            let row =
                self.new_row(PipelineStage { stage, paths: Vec::new(), name: None, command, timeout_seconds: None });
            let fields = self.fields.part(row.key);
            let rows = &mut *self.rows.write();
            let place = match stage {
                Stage::Plan => None,
                Stage::Checks => rows.iter().rposition(|row| row.first.stage == stage),
                _ => rows.iter().rposition(Row::is_movable),
            };
            rows.insert(place.map_or(0, |before| before + 1), row);
            request_animation_frame(move || fields.focus("name"));
        };
        let wanted = move || is_check || self.rows.read().iter().all(|row| row.first.stage != stage);
        view! { <Show when=wanted><Button on_click=add>{title(stage)}</Button></Show> }.into_any()
    }

    fn new_row(self, first: PipelineStage) -> Row {
        self.last_key.update_value(|key| *key += 1);
        Row { key: self.last_key.get_value(), first }
    }

    fn row(self, row: Row) -> AnyView {
        let (key, movable, fields) = (row.key, row.is_movable(), self.fields.part(row.key));
        let PipelineStage { stage, paths, name, command, timeout_seconds } = row.first;
        if DELIVERIES.contains(&stage) {
            let input = Input::choice(DELIVERIES.map(|stage| (stage.label(), stage.label())));
            return view! { <li><Field fields name="stage" label="It ends in a" input value=stage.label() /></li> }
                .into_any();
        }
        let mut tools = Vec::new();
        if movable {
            tools.push(tool(LuArrowUp, "Move up", Callback::from(move || self.shift(key, -1))));
            tools.push(tool(LuArrowDown, "Move down", Callback::from(move || self.shift(key, 1))));
        }
        if stage == Stage::Plan || (movable && (stage != Stage::Checks || command.is_some())) {
            let remove = move || self.rows.write().retain(|row| row.key != key);
            tools.push(tool(LuX, "Remove", Callback::from(remove)));
        }
        let label = name.clone().unwrap_or_else(|| title(stage).into());
        let purpose = command.is_none().then(|| purpose(stage));
        let check = (stage == Stage::Checks).then(|| check_fields(fields, name, command, timeout_seconds));
        let paths = (movable || stage == Stage::Plan).then(|| {
            let (value, placeholder) = (paths.join("\n"), "All, or one a line");
            view! { <Field fields name="paths" label="Paths" input=Input::Script value placeholder /> }.into_any()
        });
        view! {
            <li aria-label=label>
                <header><b>{title(stage)}</b> <span class="muted grow">{purpose}</span> {tools}</header>
                {check}
                {paths}
            </li>
        }
        .into_any()
    }

    fn shift(self, key: usize, by: isize) {
        let rows = &mut *self.rows.write();
        let Some(from) = rows.iter().position(|row| row.key == key) else { return };
        let to = from.saturating_add_signed(by);
        if rows.get(to).is_some_and(Row::is_movable) {
            rows.swap(from, to);
        }
        // A button loses the focus when its row is moved in the DOM.
        if let Some(pressed) = document().active_element() {
            request_animation_frame(move || _ = pressed.unchecked_into::<HtmlElement>().focus());
        }
    }
}

impl Row {
    fn is_movable(&self) -> bool {
        matches!(self.first.stage, Stage::Checks | Stage::Review | Stage::Test | Stage::Security)
    }
}

fn title(stage: Stage) -> &'static str {
    if stage == Stage::Checks { "Check" } else { stage.label() }
}

fn tool(icon: icondata_core::Icon, label: &'static str, on_click: Callback<()>) -> AnyView {
    view! { <Button class="quiet square" on_click attr:aria-label=label attr:title=label><Icon icon /></Button> }
        .into_any()
}

/// Without a `command`, it is the check that runs the workspace's own.
fn check_fields(fields: Fields, name: Option<String>, command: Option<String>, seconds: Option<i32>) -> AnyView {
    let command = command.map(|value| {
        view! { <Field fields name="command" label="Command" input=Input::Script value required=true /> }.into_any()
    });
    let value = seconds.map(|seconds| seconds.to_string()).unwrap_or_default();
    view! {
        <Field fields name="name" label="Name" value=name.unwrap_or_default() required=true />
        {command}
        <Field fields name="timeoutSeconds" label="Time limit" input=Input::Whole value placeholder="3600">
            <span class="muted">"seconds"</span>
        </Field>
    }
    .into_any()
}
