//! The variables and untracked files that a workspace's commands get. Their values are never read back.

use cynic::{Enum, Id, InputObject, Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuFile, LuVariable};
use leptos::prelude::*;

use crate::{
    api::{Mutation, WorkspaceLink, schema},
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Supply {
    kind: SupplyKind,
    name: String,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum SupplyKind {
    Variable,
    File,
}

#[derive(QueryVariables)]
struct Setting {
    input: SupplyInput,
}

#[derive(InputObject)]
struct SupplyInput {
    workspace_id: Id,
    kind: SupplyKind,
    name: String,
    value: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetSupply {
    #[arguments(input: $input)]
    #[cynic(rename = "setSupply", alias)]
    _set: WorkspaceLink,
}

#[derive(QueryVariables)]
struct Removing {
    workspace: Id,
    kind: SupplyKind,
    name: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Removing")]
struct RemoveSupply {
    #[arguments(workspaceId: $workspace, kind: $kind, name: $name)]
    #[cynic(rename = "removeSupply", alias)]
    _removed: WorkspaceLink,
}

impl Supply {
    fn look(&self) -> (icondata_core::Icon, &'static str) {
        match self.kind {
            SupplyKind::Variable => (LuVariable, "Variable"),
            SupplyKind::File => (LuFile, "File"),
        }
    }
}

#[component]
pub(super) fn Supplies(workspace: StoredValue<Id>, supplies: Signal<Vec<Supply>>) -> impl IntoView {
    let key = |supply: &Supply| format!("{} {}", supply.look().1, supply.name);
    view! {
        <div class="rows">
            {each(move || supplies.get(), key, move |supply| row(workspace, supply.get()))}
            <p class="if-empty">"Give commands what git leaves out, such as a test " <code>".env"</code> "."</p>
        </div>
        <Allowed to=Right::Administer><SupplyForm workspace /></Allowed>
    }
}

#[component]
fn SupplyForm(workspace: StoredValue<Id>) -> impl IntoView {
    let fields = Fields::new("supply");
    let save = move || {
        let input = SupplyInput {
            workspace_id: workspace.get_value(),
            kind: if fields.text("kind") == "file" { SupplyKind::File } else { SupplyKind::Variable },
            name: fields.filled("name").unwrap_or_default(),
            value: fields.text("value"),
        };
        fields.mutation.tell_then(Operation::<SetSupply, _>::mutation(Setting { input }), move || {
            fields.set("name", "");
            fields.set("value", "");
        });
    };
    let kinds = Input::choice([("variable", "Variable"), ("file", "Untracked file")]);
    view! {
        <Form fields on_submit=save>
            <div class="pair">
                <Field fields name="kind" label="Kind" input=kinds />
                <Field fields name="name" label="Name or path" input=Input::Code required=true />
            </div>
            <Field
                fields
                name="value"
                label="Value"
                input=Input::Lines
                hint="Never shown here again, but agents can read it. Saving under the same name replaces it."
                attr:spellcheck="false"
                attr:autocapitalize="none"
            />
            <div class="actions"><Button starts=fields.mutation>"Save value"</Button></div>
        </Form>
    }
}

fn row(workspace: StoredValue<Id>, supply: Supply) -> impl IntoView {
    let (removing, (icon, kind), name) = (Mutation::new(), supply.look(), supply.name.clone());
    let remove = Callback::new(move |()| {
        let variables = Removing { workspace: workspace.get_value(), kind: supply.kind, name: supply.name.clone() };
        removing.tell(Operation::<RemoveSupply, _>::mutation(variables));
    });
    view! {
        <div class="row slim">
            <Icon icon class="muted" />
            <div class="grow"><code>{name}</code> <Problem of=removing /></div>
            <span class="muted">{kind}</span>
            <Allowed to=Right::Administer>
                <Button class="quiet" starts=removing on_click=remove>"Remove"</Button>
            </Allowed>
        </div>
    }
}
