//! A line that asks for the reader's attention, and leads to where it is dealt with.

use leptos::prelude::*;

use crate::components::{Icon, Tone};

pub(super) struct Need {
    pub(super) icon: icondata_core::Icon,
    pub(super) tone: Tone,
    pub(super) title: String,
    pub(super) detail: String,
    pub(super) href: Option<String>,
    pub(super) command: Option<String>,
    /// They stand at its end.
    pub(super) marks: Vec<AnyView>,
}

impl Need {
    pub(super) fn new(
        icon: icondata_core::Icon,
        title: impl Into<String>,
        detail: impl Into<String>,
        href: &str,
    ) -> Self {
        let (title, detail, href) = (title.into(), detail.into(), Some(href.into()));
        Self { icon, tone: Tone::NeedsYou, title, detail, href, command: None, marks: Vec::new() }
    }

    pub(super) fn view(self) -> AnyView {
        let Self { icon, tone, title, detail, href, command, marks } = self;
        view! {
            <a class="row need" href=href>
                <Icon icon class=tone.class() />
                <div class="grow">
                    <p class="title">{title}</p>
                    {(!detail.is_empty()).then(|| view! { <p class="muted detail">{detail}</p> })}
                    {command.map(|command| view! { <p class="doing"><code>{command}</code></p> })}
                </div>
                <p class="meta">{marks}</p>
            </a>
        }
        .into_any()
    }
}
