//! The fields that can be set, and how their values are read.

use hass::Facts;
use hass::edit::Place;
use kit::{Error, Kind, Result};
use language::names::closest;
use serde_json::{Value, json};

use super::lookup;

/// A word of the form `key=value`.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub(super) key: String,
    pub(super) value: String,
}

impl Assignment {
    /// Parts a command line's words into assignments and the others.
    pub fn split(words: &[String]) -> Result<(Vec<Self>, Vec<String>)> {
        let (mut assignments, mut others) = (Vec::<Self>::new(), Vec::new());
        for word in words {
            let Some((key, value)) = word.split_once('=').filter(|(key, _)| hass::id::is_slug(key)) else {
                others.push(word.clone());
                continue;
            };
            let key = match key {
                "alias" => "aliases",
                "label" => "labels",
                "device_class" => "class",
                "area_id" => "area",
                "floor_id" => "floor",
                key => key,
            };
            if assignments.iter().any(|earlier| earlier.key == key) {
                return Err(Kind::Usage
                    .error(format!("{key} is given twice"))
                    .hint("put commas between several values"));
            }
            assignments.push(Self { key: key.to_owned(), value: value.trim().to_owned() });
        }
        Ok((assignments, others))
    }
}

/// The kind of value that a field takes. An empty value clears a field.
#[derive(Debug, Clone, Copy)]
pub(super) enum Type {
    Text,
    Icon,
    Number,
    Flag,
    /// True is stored as `"user"`, and false as null.
    ByUser,
    /// Texts with commas between them.
    List,
    /// An area or a floor, by its name.
    Place(Place),
    Labels,
    /// A length of time.
    Duration,
    /// Ranges of a day, such as `07:00-09:00,17:00-24:00`.
    Ranges,
}

/// A field's name for the user, its name on the server, and its type.
pub(super) type Field = (&'static str, &'static str, Type);

pub(super) const NAME: Field = ("name", "name", Type::Text);
pub(super) const ICON: Field = ("icon", "icon", Type::Icon);
const AREA: Field = ("area", "area_id", Type::Place(Place::Area));
const ALIASES: Field = ("aliases", "aliases", Type::List);
const LABELS: Field = ("labels", "labels", Type::Labels);
const DISABLED: Field = ("disabled", "disabled_by", Type::ByUser);

pub(super) const OF_ENTITY: &[Field] = &[
    NAME,
    AREA,
    ALIASES,
    LABELS,
    ICON,
    ("class", "device_class", Type::Text),
    ("hidden", "hidden_by", Type::ByUser),
    DISABLED,
];
pub(super) const OF_DEVICE: &[Field] = &[("name", "name_by_user", Type::Text), AREA, LABELS, DISABLED];

pub(super) fn of_place(place: Place) -> &'static [Field] {
    match place {
        Place::Area => &[NAME, ("floor", "floor_id", Type::Place(Place::Floor)), ALIASES, LABELS, ICON],
        Place::Floor => &[NAME, ("level", "level", Type::Number), ALIASES, ICON],
        Place::Label => &[NAME, ("color", "color", Type::Text), ("description", "description", Type::Text), ICON],
    }
}

/// The error for a key that none of `fields` has.
pub(super) fn unknown(key: &str, subject: &str, fields: &[Field]) -> Error {
    let names = || fields.iter().map(|(name, ..)| *name);
    let hint = match key {
        "id" | "entity_id" => "`ha-ctl rename` changes an entity's id".to_owned(),
        _ => format!("it has {}", kit::text::some_of(names(), 30)),
    };
    Kind::Usage.error(format!("{subject} has no field {key}")).candidates(closest(key, names())).hint(hint)
}

/// The value for the server. `old` is the field's present value, which a list can add to or take from.
pub(super) fn value(facts: &Facts, (key, _, kind): Field, text: &str, old: &Value) -> Result<Value> {
    let expected = |what: &str| Kind::Usage.error(format!("{key} must be {what}"));
    let flag = || match text.to_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(expected("true or false")),
    };
    Ok(match kind {
        Type::List => list(text, old, |item| Ok(item.to_owned()))?,
        Type::Labels => list(text, old, |label| lookup::place(facts, Place::Label, label))?,
        Type::Ranges => {
            let range = |range: &str| {
                let (from, to) =
                    range.split_once('-').ok_or_else(|| expected("ranges such as 07:00-09:00,17:00-24:00"))?;
                let whole =
                    |time: &str| if time.matches(':').count() == 1 { format!("{time}:00") } else { time.into() };
                Ok(json!({"from": whole(from.trim()), "to": whole(to.trim())}))
            };
            text.split(',').filter(|range| !range.is_empty()).map(range).collect::<Result<_>>()?
        }
        Type::Flag => flag()?.into(),
        Type::ByUser => flag()?.then_some("user").into(),
        _ if text.is_empty() => Value::Null,
        Type::Text => text.into(),
        Type::Icon if text.contains(':') => text.into(),
        Type::Icon => format!("mdi:{text}").into(),
        Type::Number => text.parse::<serde_json::Number>().map_err(|_| expected("a number"))?.into(),
        Type::Place(place) => lookup::place(facts, place, text)?.into(),
        Type::Duration => {
            let spoken = kit::text::parse_duration(text).ok().map(|time| time.as_secs_f64());
            let seconds = spoken.or_else(|| crate::durations::seconds(&text.into()));
            let seconds = seconds.ok_or_else(|| expected("a length of time such as 10m"))? as u64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).into()
        }
    })
}

/// `a,b` replaces a list. `+a,-b` adds to it and takes from it.
fn list(text: &str, old: &Value, read: impl Fn(&str) -> Result<String>) -> Result<Value> {
    let given: Vec<String> = serde_json::from_str(text)
        .unwrap_or_else(|_| text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect());
    let is_relative = !given.is_empty() && given.iter().all(|item| item.starts_with(['+', '-']));
    // Among an entity's aliases, null stands for its own name.
    let mut items = old.as_array().cloned().unwrap_or_default();
    items.retain(|item| is_relative || item.is_null());
    for item in &given {
        let value = Value::from(read(if is_relative { &item[1..] } else { item })?);
        items.retain(|other| *other != value);
        items.extend((!is_relative || item.starts_with('+')).then_some(value));
    }
    Ok(items.into())
}
