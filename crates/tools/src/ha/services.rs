use clap::Args;
use hass::Service;
use hass::services::{self, Description};
use kit::text::some_of;
use kit::{Kind, Result};
use language::names::closest;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// List Home Assistant's services, or show the fields of one service
#[derive(Args)]
pub(super) struct Services {
    /// A domain, such as light, or one service, such as light.turn_on
    #[arg(value_name = "DOMAIN[.SERVICE]")]
    name: Option<String>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Listing {
    services: Vec<Row>,
    #[serde(skip)]
    is_one: bool,
}

#[derive(Serialize)]
struct Row {
    service: Service,
    takes_target: bool,
    responds: bool,
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Field {
    name: String,
    required: bool,
    takes: String,
}

impl Command for Services {
    const NAME: &str = "services";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let name = self.name.unwrap_or_default().trim().to_lowercase();
        context.with_facts(|facts| {
            if name.contains(['.', '/']) {
                let (service, description) = hass::request::describe(facts, &name)?;
                return Ok(Listing { services: vec![row(service, &description)], is_one: true });
            }
            let all = || {
                facts
                    .services()
                    .into_iter()
                    .flat_map(|catalogue| catalogue.all())
                    .filter(|it| facts.is_service_visible(it))
            };
            let wanted = all().filter(|service| name.is_empty() || service.domain == name);
            let describe =
                |service: Service| facts.services()?.describe(&service).map(|description| row(service, &description));
            let services: Vec<_> = wanted.filter_map(describe).collect();
            if services.is_empty() {
                let mut domains: Vec<_> = all().map(|service| service.domain).collect();
                domains.dedup();
                let error = Kind::NotFound.error(format!("there are no services in {name:?}")).hint("ha-ctl services");
                return Err(error.candidates(closest(&name, domains.iter().map(String::as_str))));
            }
            Ok(Listing { services, is_one: false })
        })
    }
}

fn row(service: Service, description: &Description) -> Row {
    let field =
        |field: &services::Field| Field { name: field.name.clone(), required: field.required, takes: takes(field) };
    let fields = description.fields.iter().map(field).collect();
    Row { service, takes_target: description.takes_target(), responds: description.responds(), fields }
}

fn takes(field: &services::Field) -> String {
    let number = |name| field.detail(name).and_then(serde_json::Value::as_f64);
    match (field.options(), number("min").zip(number("max"))) {
        (options, _) if !options.is_empty() => some_of(options, 8),
        (_, Some((least, most))) => format!("{least} to {most}"),
        _ => in_plain_words(field).to_owned(),
    }
}

/// What a field takes, in place of the name of the widget that Home Assistant shows for it.
fn in_plain_words(field: &services::Field) -> &str {
    match (field.name.as_str(), field.kind().unwrap_or("anything")) {
        ("hs_color", _) => "hue,saturation",
        ("xy_color", _) => "x,y",
        ("rgbw_color", _) => "r,g,b,w",
        ("rgbww_color", _) => "r,g,b,cold,warm",
        (_, "color_rgb") => "a colour's name, #rrggbb or r,g,b",
        (_, "state" | "select") => "one of the entity's own options",
        (_, "constant") => "true",
        (_, "boolean") => "true or false",
        (_, "number" | "color_temp") => "a number",
        (_, "object" | "media" | "location" | "target") => "JSON",
        (_, "entity") => "an entity id",
        (_, "device") => "a device id",
        (_, "area") => "an area id",
        (_, "time" | "duration") => "HH:MM:SS",
        (_, "date") => "YYYY-MM-DD",
        (_, "datetime") => "YYYY-MM-DD HH:MM:SS",
        (_, "anything") => "anything",
        _ => "text",
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        if self.is_one {
            let rows = self.services.iter().flat_map(|row| &row.fields).map(|field| {
                [field.name.as_str(), &field.takes, if field.required { "required" } else { "" }].map(Cell::from)
            });
            return Table::new(["Field", "Takes", ""], rows).or_say("it has no fields of its own").into();
        }
        let rows = self.services.iter().map(|row| {
            [row.service.to_string(), some_of(row.fields.iter().map(|field| &field.name), 6)].map(Cell::from)
        });
        Table::new(["Service", "Fields"], rows).listing().into()
    }
}
