//! A limit on spending: how full it is, and changing it.

use cynic::{Enum, Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Button, Field, Fields, Form, Input, Meter, Spend, Tone};
use crate::{
    api::{Mutation, schema},
    words,
};

/// The share from which the server warns a cap's owner.
const NEARLY_USED: f64 = 0.8;

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Cap {
    pub(crate) name: String,
    scope: CapScope,
    subject_id: Option<Id>,
    period: CapPeriod,
    dollars: Option<f64>,
    tokens: Option<f64>,
    used: Option<Spend>,
    share: Option<f64>,
    revision: String,
}

/// Which cap is meant.
pub(crate) struct CapKey {
    pub(crate) scope: CapScope,
    pub(crate) subject_id: Option<Id>,
    pub(crate) period: CapPeriod,
    pub(crate) revision: Option<String>,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum CapScope {
    Task,
    Agent,
    Person,
    Workspace,
    Everything,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum CapPeriod {
    Total,
    Day,
    Month,
}

#[derive(QueryVariables)]
struct Setting {
    input: CapInput,
}

#[derive(InputObject)]
struct CapInput {
    scope: CapScope,
    subject_id: Option<Id>,
    period: Option<CapPeriod>,
    dollars: Option<f64>,
    tokens: Option<f64>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetCap {
    #[arguments(input: $input)]
    #[cynic(rename = "setCap", alias)]
    _caps: Vec<Cap>,
}

impl Cap {
    pub(crate) fn key(&self) -> CapKey {
        CapKey {
            scope: self.scope,
            subject_id: self.subject_id.clone(),
            period: self.period,
            revision: Some(self.revision.clone()),
        }
    }

    /// Its name alone will not do, since two workspaces can share one.
    pub(crate) fn identity(&self) -> String {
        format!("{} {}", self.name, self.subject_id.as_ref().map_or("", Id::inner))
    }

    pub(crate) fn title(&self) -> String {
        words::capitalised(self.name.strip_prefix("the ").unwrap_or(&self.name))
    }

    /// For where its subject goes without saying.
    pub(crate) fn period_label(&self) -> &'static str {
        match self.period {
            CapPeriod::Total => "Cap",
            CapPeriod::Day => "Daily cap",
            CapPeriod::Month => "Monthly cap",
        }
    }

    pub(crate) fn is_nearly_used(&self) -> bool {
        self.share >= Some(NEARLY_USED)
    }

    pub(crate) fn percent(&self) -> i64 {
        (self.share.unwrap_or_default() * 100.0) as i64
    }

    /// `$5.00 or 2M tokens`, unless it limits nothing.
    pub(crate) fn limit(&self) -> Option<String> {
        let amounts = [self.dollars.map(words::dollars), self.tokens.map(words::tokens)];
        amounts.into_iter().flatten().reduce(|money, tokens| format!("{money} or {tokens}"))
    }

    /// `$4.10 of $5.00`. A cap that is for each of a kind has only its limit.
    pub(crate) fn usage(&self) -> String {
        let Some(used) = self.used else { return self.limit().unwrap_or_default() };
        let money = self.dollars.map(|cap| format!("{} of {}", words::dollars(used.weight()), words::dollars(cap)));
        let tokens = self.tokens.map(|cap| format!("{} of {}", words::rounded(used.tokens), words::tokens(cap)));
        [money, tokens].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    pub(crate) fn meter(&self) -> Option<AnyView> {
        let class = if self.is_nearly_used() { Tone::NeedsYou.class() } else { "" };
        self.share.map(|share| view! { <Meter share class /> }.into_any())
    }
}

impl CapKey {
    /// Gives the cap the amounts in a form's [`CapAmounts`].
    pub(crate) fn save(self, fields: Fields, done: Callback<()>) {
        match (fields.number("dollars"), fields.number("tokens")) {
            (None, None) => fields.refuse("dollars", "Give an amount in dollars, in tokens or in both."),
            (dollars, tokens) => fields.mutation.tell_then(self.set(dollars, tokens), move || done.run(())),
        }
    }

    pub(crate) fn remove(self, removing: Mutation) {
        removing.tell(self.set(None, None));
    }

    fn set(self, dollars: Option<f64>, tokens: Option<f64>) -> Operation<SetCap, Setting> {
        let Self { scope, subject_id, period, revision } = self;
        Operation::mutation(Setting {
            input: CapInput { scope, subject_id, period: Some(period), dollars, tokens, revision },
        })
    }
}

/// `place` tells it apart from any other in the page.
#[component]
pub(crate) fn CapForm(
    cap: Cap,
    place: &'static str,
    label: &'static str,
    #[prop(into)] on_saved: Callback<()>,
) -> impl IntoView {
    let (fields, dollars, tokens) = (Fields::new(format!("cap-{place}")), cap.dollars, cap.tokens);
    view! {
        <Form fields class="cap-form" on_submit=move || cap.key().save(fields, on_saved)>
            <CapAmounts fields dollars tokens />
            <div class="actions"><Button class="primary" starts=fields.mutation>{label}</Button></div>
        </Form>
    }
}

#[component]
pub(crate) fn CapAmounts(fields: Fields, dollars: Option<f64>, tokens: Option<f64>) -> impl IntoView {
    let text = |amount: Option<f64>| amount.map(|amount| amount.to_string()).unwrap_or_default();
    view! {
        <div class="pair">
            <Field fields name="dollars" label="Dollars" input=Input::Decimal value=text(dollars) />
            <Field fields name="tokens" label="Tokens" input=Input::Whole value=text(tokens) placeholder="Optional" />
        </div>
    }
}
