//! `/approvals`: an inbox, and beside it one approval with all that is needed to decide it.

mod detail;
mod grants;
mod keys;
mod list;
mod selection;

use icondata_lu::LuInbox;
use leptos::prelude::*;

pub(crate) use self::grants::GrantsPage;
use self::{list::List, selection::Selection};
use crate::components::{Empty, Page, Section, each};

#[component]
pub(crate) fn ApprovalsPage() -> impl IntoView {
    let selection = Selection::new();
    let (waiting, history) = (List::waiting(), List::history());
    let pane = selection.view(move |shown| {
        let nothing = move || {
            if selection.is_in_address() {
                view! {
                    <Empty icon=LuInbox title="There is no such approval">
                        <a class="button" href="/approvals">"See those that wait"</a>
                    </Empty>
                }
            } else {
                view! {
                    <Empty icon=LuInbox title="Nothing to approve">
                        <p>"Finished work, plans, questions, and commands that need your permission, wait here for your decision."</p>
                        <a class="button" href="/chat">"Ask for a change"</a>
                    </Empty>
                }
            }
            .into_any()
        };
        let armed = keys::listen(selection, shown);
        view! {
            <div class="inbox-list">
                <Section title="Waiting" id="approvals-waiting">
                    <div class="rows">{waiting.view(shown)} <p class="if-empty">"Nothing is waiting."</p></div>
                    {keys::legend()}
                </Section>
                <Section title="History" id="approval-history"><div class="rows">{history.view(shown)}</div></Section>
            </div>
            <div class="inbox-detail" data-armed=armed>
                {each(move || selection.read(), |asked| asked.number().to_string(), detail::view)}
                {move || shown.read().is_none().then(nothing)}
            </div>
        }
        .into_any()
    });
    let action = view! { <a class="button quiet" href="/approvals/grants">"Standing grants"</a> }.into_any();
    view! {
        <Page title="Approvals" class="inbox" action>
            <div class="inbox-panes" class:chosen=move || selection.is_in_address()>{pane}</div>
        </Page>
    }
}
