//! Every type of the schema, with its descriptions. The address's fragment says which one shows.

use async_graphql::parser::types::{BaseType, FieldDefinition, InputValueDefinition, Type, TypeDefinition, TypeKind};
use async_graphql::{Name, Positioned};
use leptos::prelude::*;
use muster_graphql::markdown;

use super::example::Example;
use crate::schema::TYPES;

const ROOTS: [&str; 3] = ["Query", "Mutation", "Subscription"];

pub(super) fn view() -> impl IntoView {
    let link = |name: &str| view! { <a href=format!("#{name}")>{name.to_owned()}</a> };
    view! {
        <section class="reference" aria-label="Schema">
            <div class="field">
                <input id="search" type="search" placeholder="Search the schema" aria-label="Search the schema" />
            </div>
            <nav class="tabs" aria-label="Schema">{Vec::from(ROOTS.map(link))} <a href="#all-types">"Types"</a></nav>
            <div class="types" tabindex="0">
                {TYPES.values().map(definition).collect_view()}
                <article id="all-types">
                    <h2>"Types"</h2>
                    <p class="index">{TYPES.keys().map(|name| link(name)).collect_view()}</p>
                </article>
                <p class="muted" id="no-match" hidden>"Nothing in the schema has those words."</p>
            </div>
        </section>
    }
}

fn definition(TypeDefinition { name, description, kind, .. }: &TypeDefinition) -> AnyView {
    let name = name.node.as_str();
    let (kind, members): (_, Vec<_>) = match kind {
        TypeKind::Object(object) => ("type", object.fields.iter().map(|each| field(name, &each.node)).collect()),
        TypeKind::Interface(shared) => {
            ("interface", shared.fields.iter().map(|each| field(name, &each.node)).collect())
        }
        TypeKind::InputObject(object) => {
            let member = |each: &InputValueDefinition| member(input(each), prose(&each.description));
            ("input", object.fields.iter().map(|each| member(&each.node)).collect())
        }
        TypeKind::Enum(choice) => {
            let values = choice.values.iter().map(|value| &value.node);
            ("enum", values.map(|value| member(value.value.to_string(), prose(&value.description))).collect())
        }
        TypeKind::Union(union) => ("union", union.members.iter().map(|each| member(named(&each.node), ())).collect()),
        TypeKind::Scalar => ("scalar", Vec::new()),
    };
    view! {
        <article id=name.to_owned()>
            <h2><span class="muted">{kind}</span> " " {name.to_owned()}</h2>
            {prose(description)}
            <ul>{members}</ul>
        </article>
    }
    .into_any()
}

fn field(parent: &str, field: &FieldDefinition) -> AnyView {
    let name = field.name.to_string();
    let arguments =
        field.arguments.iter().map(|argument| view! { <span class="argument">{input(&argument.node)}</span> });
    let arguments = (!field.arguments.is_empty()).then(|| ("(", arguments.collect_view(), ")"));
    let button = ROOTS.contains(&parent).then(|| {
        let Example { query, variables } = Example::of(parent, field);
        view! {
            <button class="button quiet" type="button" aria-label=format!("Try {name}") data-query=query data-variables=variables>
                "Try"
            </button>
        }
    });
    member((view! { <b>{name}</b> }, arguments, ": ", linked(&field.ty.node)), (button, prose(&field.description)))
}

fn member(signature: impl IntoView + 'static, rest: impl IntoView + 'static) -> AnyView {
    view! { <li><code>{signature}</code> {rest}</li> }.into_any()
}

fn input(input: &InputValueDefinition) -> AnyView {
    let default = input.default_value.as_ref().map(|value| format!(" = {value}"));
    (format!("{}: ", input.name), linked(&input.ty.node), default).into_any()
}

fn linked(of: &Type) -> AnyView {
    let inner = match &of.base {
        BaseType::Named(name) => named(name),
        BaseType::List(item) => ("[", linked(item), "]").into_any(),
    };
    (inner, (!of.nullable).then_some("!")).into_any()
}

/// GraphQL's own scalars have no entry.
fn named(name: &Name) -> AnyView {
    let href = TYPES.contains_key(name.as_str()).then(|| format!("#{name}"));
    view! { <a class="hl-type" href=href>{name.to_string()}</a> }.into_any()
}

fn prose(description: &Option<Positioned<String>>) -> Option<AnyView> {
    let html = markdown::to_html(&description.as_ref()?.node.replace('\n', " "));
    Some(view! { <div class="about" inner_html=html></div> }.into_any())
}
