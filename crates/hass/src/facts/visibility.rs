//! Hiding what is outside a caller's scope. While a scope applies, an entity outside it has no state, so no name
//! leads to it and no listing shows it.

use std::borrow::Cow;

use kit::{Kind, Result};
use language::names::closest;
use serde_json::Value;

use crate::registry::Area;
use crate::scope::{CallerScope, ScopeRule, is_called};
use crate::{Facts, Service, State, id};

impl Facts {
    /// Runs `read` with everything hidden that is outside `scope`.
    pub(crate) fn within<T>(&self, scope: &CallerScope, read: impl FnOnce() -> T) -> T {
        let outer = self.scope.replace(scope.clone());
        let outcome = read();
        self.scope.replace(outer);
        outcome
    }

    /// Whether a part of the house is hidden.
    pub fn is_scoped(&self) -> bool {
        !self.scope.borrow().is_whole_house()
    }

    /// Whether the caller may know of an entity.
    pub fn is_visible(&self, entity: &str) -> bool {
        !self.is_scoped() || self.is_in(&self.scope.borrow().clone(), entity)
    }

    /// Whether the caller may know of a service. Each script has one under its own name.
    pub fn is_service_visible(&self, service: &Service) -> bool {
        !service.is_script() || self.is_visible(&service.to_string())
    }

    pub(crate) fn is_in(&self, scope: &CallerScope, entity: &str) -> bool {
        scope.rules().iter().all(|rule| self.is_listed(rule, entity) && (!rule.only_exposed || self.is_exposed(entity)))
    }

    /// Whether `text` is the id of an entity that exists outside `scope`.
    pub(crate) fn names_hidden_entity(&self, scope: &CallerScope, text: &str) -> bool {
        let exists = |entity: &str| self.within(&CallerScope::default(), || self.state(entity).is_some());
        id::normalise(text).is_some_and(|entity| !self.is_in(scope, &entity) && exists(&entity))
    }

    /// A state as the caller may be shown it. The attributes of a group or a scene name other entities.
    pub fn shown<'a>(&self, state: &'a State) -> Cow<'a, State> {
        if !self.is_scoped() {
            return Cow::Borrowed(state);
        }
        let mut attributes = Value::Object((*state.attributes).clone());
        self.remove_hidden(&self.scope.borrow().clone(), &mut attributes);
        let Value::Object(attributes) = attributes else { return Cow::Borrowed(state) };
        Cow::Owned(State { attributes: attributes.into(), ..state.clone() })
    }

    /// An id counts by its form alone, as `watch` cannot ask whether it exists.
    fn remove_hidden(&self, scope: &CallerScope, value: &mut Value) {
        let is_hidden = |text: &str| id::is_normal(text) && !self.is_in(scope, text);
        let keep = |value: &mut Value| {
            self.remove_hidden(scope, value);
            !value.as_str().is_some_and(is_hidden)
        };
        match value {
            Value::Array(items) => items.retain_mut(keep),
            Value::Object(fields) => fields.retain(|name, value| !is_hidden(name) && keep(value)),
            _ => {}
        }
    }

    /// Fails if `scope` lists an area that the house does not have, as after a typo or a rename.
    pub(crate) fn check_areas(&self, scope: &CallerScope) -> Result<()> {
        for name in scope.rules().iter().filter_map(|rule| rule.areas.as_ref()).flatten() {
            let is_floor = self.floors().iter().any(|floor| is_called(name, &floor.floor_id, &floor.name));
            if !is_floor && !self.areas().iter().any(|area| self.is_meant(name, area)) && self.complete().is_ok() {
                let error =
                    Kind::Usage.error(format!("`areas` under [policy] lists {name:?}, which is no area or floor"));
                let known = self.areas().iter().map(|area| area.area_id.as_str());
                return Err(error.candidates(closest(name, known)).hint("tell the owner"));
            }
        }
        Ok(())
    }

    fn is_listed(&self, rule: &ScopeRule, entity: &str) -> bool {
        if rule.entities.is_none() && rule.areas.is_none() {
            return true;
        }
        let is_in_areas = |names: &Vec<String>| {
            self.area_of(entity).is_some_and(|area| names.iter().any(|name| self.is_meant(name, area)))
        };
        rule.entities.as_ref().is_some_and(|globs| globs.matches(entity))
            || rule.areas.as_ref().is_some_and(is_in_areas)
    }

    /// Home Assistant records its default in the entry once Assist has considered the entity. Until then it is hidden.
    fn is_exposed(&self, entity: &str) -> bool {
        self.entry(entity).and_then(|entry| entry.options.conversation.as_ref()?.should_expose) == Some(true)
    }

    fn area_of(&self, entity: &str) -> Option<&Area> {
        let (devices, entry) = (self.devices(), self.entry(entity)?);
        let of_device = || {
            let device = self.device_of(entry)?;
            let parent = || devices.iter().find(|other| Some(&other.id) == device.parent_device_id.as_ref());
            device.area_id.as_ref().or_else(|| parent()?.area_id.as_ref())
        };
        let area_id = entry.area_id.as_ref().or_else(of_device)?;
        self.areas().iter().find(|area| area.area_id == *area_id)
    }

    /// Whether `name` is the id or the name of `area` or of its floor. Nothing is guessed, and aliases do not count.
    fn is_meant(&self, name: &str, area: &Area) -> bool {
        let floor = self.floors().iter().find(|floor| Some(&floor.floor_id) == area.floor_id.as_ref());
        is_called(name, &area.area_id, &area.name) || floor.is_some_and(|it| is_called(name, &it.floor_id, &it.name))
    }
}
