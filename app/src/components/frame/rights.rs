//! What the reader may do, so that pages offer nothing else. The server checks again.

use cynic::QueryFragment;
use leptos::prelude::*;

use super::Surroundings;
use crate::api::{Query, schema};

#[derive(Clone, Copy)]
pub(crate) enum Right {
    /// Create, move and steer tasks, comment, upload, and talk to the concierge.
    Work,
    /// Decide approvals, freeze, raise a task's cap, and grant hosts.
    Approve,
    Administer,
}

#[derive(QueryFragment, Clone, Copy, Default, PartialEq)]
#[cynic(graphql_type = "Viewer")]
pub(crate) struct Rights {
    may_work: bool,
    may_approve: bool,
    admin: bool,
}

impl Rights {
    pub(crate) fn has(self, right: Right) -> bool {
        match right {
            Right::Work => self.may_work,
            Right::Approve => self.may_approve,
            Right::Administer => self.admin,
        }
    }

    pub(super) fn of(data: ReadSignal<Option<Surroundings>>) -> Memo<Self> {
        Memo::new(move |_| data.read().as_ref().map(|data| data.rights).unwrap_or_default())
    }
}

/// Its children exist only while the reader has the right.
#[component]
pub(crate) fn Allowed(to: Right, children: ChildrenFn) -> impl IntoView {
    with_rights(move |rights| view! { <Show when=move || rights.read().has(to)>{untrack(|| children())}</Show> })
}

/// Views the frame's query, so the server and the browser agree. As ever, create a page's own queries first.
pub(crate) fn with_rights<V: IntoView + 'static>(render: impl FnOnce(Memo<Rights>) -> V + Send + 'static) -> AnyView {
    expect_context::<Query<Surroundings>>().settled(move |data| render(Rights::of(data)))
}
