//! One box to find anything, and to run a command.

use cynic::{Enum, Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuCircleDot, LuMessageSquare, LuSearch};
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{
    commands::{Command, Deed},
    places,
    shell::Shell,
    shortcuts::key_caps,
};
use crate::{
    api::{Mutation, once, schema},
    components::{Icon, LoadFailure, Problem, freeze::set_frozen},
    theme::Theme,
};

#[derive(QueryVariables)]
struct Searching {
    text: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Query", variables = "Searching")]
struct Search {
    #[arguments(text: $text, first: 6)]
    search: Vec<SearchHit>,
}

#[derive(QueryFragment)]
struct SearchHit {
    kind: SearchHitKind,
    title: String,
    detail: String,
    path: String,
}

#[derive(Enum, Clone, Copy)]
enum SearchHitKind {
    Workspace,
    Task,
    Comment,
    Artifact,
    Agent,
}

/// The hits for a text. They stay in view while the next text is being sought.
#[derive(Default)]
struct Found {
    text: String,
    hits: Vec<Command>,
}

#[component]
pub(super) fn Palette(shell: Shell) -> impl IntoView {
    let (text, selected, entered) = (RwSignal::new(String::new()), RwSignal::new(0), RwSignal::new(false));
    let (found, failure, freezing) = (RwSignal::new(Found::default()), RwSignal::new(None), Mutation::new());
    Effect::new(move || match text.get() {
        text if text.is_empty() => found.set(Found::default()),
        text => once(Operation::query(Searching { text: text.clone() }), failure, move |Search { search }| {
            found.set(Found { text: text.clone(), hits: search.into_iter().map(Command::from).collect() });
        }),
    });
    let searching = move || found.read().text != *text.read() && failure.read().is_none();
    let commands = Memo::new(move |_| Command::matching(shell, &text.read()));
    let lines = Memo::new(move |_| {
        let mut lines = commands.get();
        let ask = Command::ask(shell, &text.read()).filter(|ask| lines.iter().all(|line| line.title != ask.title));
        lines.extend(found.read().hits.iter().cloned().chain(ask));
        lines
    });

    let Theme(theme) = expect_context();
    let run = move |index: usize| {
        let Some(deed) = lines.read_untracked().get(index).map(|line| line.deed.clone()) else { return };
        if !matches!(deed, Deed::SetFrozen(_)) {
            shell.palette.finish();
        }
        match deed {
            Deed::Go(path) => shell.go(path),
            Deed::OpenExplorer => _ = window().location().assign("/explorer"),
            Deed::AddTask => shell.add_task(),
            Deed::SetFrozen(frozen) => set_frozen(freezing, frozen, move || shell.palette.finish()),
            Deed::SetTheme(choice) => theme.set(choice.into()),
            Deed::ShowHelp => shell.help.show(),
        }
    };
    // An Enter that is quicker than the search waits for it.
    Effect::new(move || {
        if entered.get() && (selected.get() < commands.read().len() || !searching()) {
            entered.set(false);
            untrack(|| run(selected.get()));
        }
    });
    let press = move |event: KeyboardEvent| {
        let count = lines.read().len().max(1);
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "ArrowDown" => select(selected, (selected.get() + 1) % count),
            "ArrowUp" => select(selected, (selected.get() + count - 1) % count),
            "Enter" => entered.set(true),
            _ => return,
        }
        event.prevent_default();
    };
    let write = move |event| {
        text.set(event_target_value(&event).trim().into());
        entered.set(false);
        select(selected, 0);
    };
    let line = move |(index, Command { icon, title, detail, keys, .. })| {
        let chosen = move || (selected.get() == index).to_string();
        view! {
            <li id=line_id(index) role="option" aria-selected=chosen on:click=move |_| run(index)>
                <Icon icon />
                <p class="grow doing">{title} <span class="muted">{format!(" {detail}")}</span></p>
                <span class="keys wide-only" aria-hidden="true">{key_caps(&keys)}</span>
            </li>
        }
    };
    let nothing = move || {
        let Found { text, hits } = &*found.read();
        (!text.is_empty() && hits.is_empty() && commands.read().is_empty())
            .then(|| format!("Nothing matches “{text}”."))
    };
    view! {
        <label class="question">
            <Icon icon=LuSearch />
            <input
                type="text"
                role="combobox"
                aria-label="Search or run a command"
                aria-controls="palette-lines"
                aria-expanded="true"
                aria-activedescendant=move || (selected.get() < lines.read().len()).then(|| line_id(selected.get()))
                placeholder="Search or run a command"
                autocomplete="off"
                autocapitalize="none"
                spellcheck="false"
                on:input=write
                on:keydown=press
            />
        </label>
        <LoadFailure failure />
        <Problem of=freezing />
        <p class="nothing muted" role="status">{nothing}</p>
        <ul id="palette-lines" role="listbox" aria-label="Results" aria-busy=move || searching().to_string()>
            {move || lines.get().into_iter().enumerate().map(line).collect_view()}
        </ul>
    }
}

fn select(selected: RwSignal<usize>, index: usize) {
    selected.set(index);
    if let Some(line) = document().get_element_by_id(&line_id(index)) {
        line.scroll_into_view_with_bool(false);
    }
}

fn line_id(index: usize) -> String {
    format!("palette-line-{index}")
}

impl From<SearchHit> for Command {
    fn from(SearchHit { kind, title, detail, path }: SearchHit) -> Self {
        let icon = match kind {
            SearchHitKind::Workspace => places::BOARD.icon,
            SearchHitKind::Task => LuCircleDot,
            SearchHitKind::Comment => LuMessageSquare,
            SearchHitKind::Artifact => places::ARTIFACTS.icon,
            SearchHitKind::Agent => places::AGENTS.icon,
        };
        Self { detail, ..Self::new(icon, title, "", Deed::Go(path)) }
    }
}
