//! `/settings/audit`: who signed in, who was given what, and who allowed what.

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;

use super::tab;
use crate::{
    api::{After, AfterFields, Query, schema},
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct Log {
    #[arguments(after: $after)]
    audit_log: EventConnection,
}

#[component]
pub(crate) fn AuditPage() -> impl IntoView {
    let log = query(None);
    tab("Audit log", move |_| {
        view! {
            <Section title="Audit log">
                <p class="muted">"Sign-ins, people, tokens, settings, caps, grants, decisions and merges."</p>
                {log.view(lines)}
            </Section>
        }
        .into_any()
    })
}

fn query(after: Option<Memo<String>>) -> Query<Log> {
    let operation = move || Operation::query(After { after: after.map(|after| after.get()) });
    Query::new(operation, move |change| after.is_none() && change.is_event())
}

fn lines(data: Memo<Log>) -> AnyView {
    let after = Signal::derive(move || data.read().audit_log.page_info.next());
    view! {
        <Activity events=Signal::derive(move || data.get().audit_log.nodes) />
        <More after label="Show earlier" page=|after| query(Some(after)).view(lines) />
    }
    .into_any()
}
