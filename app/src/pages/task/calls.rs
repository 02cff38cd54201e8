//! A task's model calls. They are read only while their table is unfolded.

use cynic::{Enum, Id, Operation, QueryFragment};
use leptos::{html, prelude::*};

use crate::{
    api::{PageInfo, PageOf, PageOfFields, Query, schema},
    clock::Time,
    components::{Ago, More, when},
    live::Change,
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "PageOf")]
struct TaskCalls {
    #[arguments(id: $id)]
    task: Option<Task>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "PageOf")]
struct Task {
    #[arguments(after: $after)]
    calls: ModelCallConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ModelCallConnection {
    nodes: Vec<ModelCall>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ModelCall {
    model: String,
    state: CallState,
    input_tokens: i32,
    cache_read_tokens: i32,
    cache_write_tokens: i32,
    output_tokens: i32,
    dollars: Option<f64>,
    began_at: Time,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum CallState {
    Open,
    Counted,
    Estimated,
    CutOff,
    Refused,
}

#[component]
pub(super) fn Calls(task: StoredValue<Id>) -> impl IntoView {
    let (element, unfolded) = (NodeRef::<html::Details>::new(), RwSignal::new(false));
    let notice = move || unfolded.set(element.get_untracked().is_some_and(|details| details.has_attribute("open")));
    // It can be unfolded before the WASM arrives.
    element.on_load(move |_| notice());
    view! {
        <details class="calls" node_ref=element on:toggle=move |_| notice()>
            <summary><b>"Model calls"</b></summary>
            {when(move || unfolded.get().then_some(()), move |_| page(task, None))}
        </details>
    }
}

fn page(task: StoredValue<Id>, after: Option<Memo<String>>) -> AnyView {
    let operation = move || {
        Operation::<TaskCalls, _>::query(PageOf { id: task.get_value(), after: after.map(|after| after.get()) })
    };
    Query::new(operation, move |change: &Change| change.concerns_task(&task.read_value())).view(move |data| {
        let calls = move || data.get().task.map(|task| task.calls);
        let rows = move || calls().map(|calls| calls.nodes.into_iter().map(row).collect_view());
        let headings = ["Model", "When", "Input", "Cache read", "Cache write", "Output", "Cost"];
        let headings = headings.into_iter().map(|heading| view! { <th>{heading}</th> }).collect_view();
        view! {
            <div class="table" role="group" aria-label="Model calls" tabindex="0">
                <table>
                    <thead><tr>{headings}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
            <More
                after=Signal::derive(move || calls()?.page_info.next())
                label="Show earlier"
                page=move |after| page(task, Some(after))
            />
        }
    })
}

fn row(call: ModelCall) -> AnyView {
    let note = match call.state {
        CallState::Counted => None,
        CallState::Open => Some(" under way, at most"),
        CallState::Estimated => Some(" estimated"),
        CallState::CutOff => Some(" cut off, charged in full"),
        CallState::Refused => Some(" refused"),
    };
    let tokens = [call.input_tokens, call.cache_read_tokens, call.cache_write_tokens, call.output_tokens];
    view! {
        <tr>
            <td><code>{call.model}</code> <span class="muted">{note}</span></td>
            <td class="muted"><Ago time=call.began_at /></td>
            {tokens.into_iter().map(|tokens| view! { <td>{words::rounded(tokens.into())}</td> }).collect_view()}
            <td>{call.dollars.map_or("No price".into(), words::dollars)}</td>
        </tr>
    }
    .into_any()
}
