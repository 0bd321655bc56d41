//! Any service, by name. Its target is expanded here, so that the guard checks just what is sent.

use std::collections::HashSet;

use kit::{Kind, Result};
use language::names::closest;
use serde_json::{Map, Value};

use super::selection::{self, TargetSelection};
use super::{Given, Params, groups, values};
use crate::integrations::{self, Behaviour};
use crate::model::target::PLACE_DOMAINS;
use crate::model::target::{self, TargetFields};
use crate::services::Description;
use crate::{Call, Facts, Intent, Origin, Service, State, Target, guard};

/// The description of the service that `name` names, or an error with the closest ones.
pub fn describe(facts: &Facts, name: &str) -> Result<(Service, Description)> {
    let services = facts.services();
    let is_visible = |service: &Service| facts.is_service_visible(service);
    let found =
        Service::parse(name).filter(is_visible).and_then(|service| Some((services?.describe(&service)?, service)));
    found.map(|(description, service)| (service, description)).ok_or_else(|| {
        let known: Vec<_> =
            services.iter().flat_map(|all| all.all()).filter(is_visible).map(|service| service.to_string()).collect();
        let domain = crate::id::domain(name).to_lowercase();
        let is_known = known.iter().any(|service| crate::id::domain(service) == domain);
        Kind::NotFound
            .error(format!("there is no service {}", name.chars().take(80).collect::<String>()))
            .candidates(similar_services(name, &known))
            .hint(if is_known { format!("ha-ctl services {domain}") } else { "ha-ctl services".to_owned() })
    })
}

/// The services that `name` may be a slip for. People say "switch on" and "power off" for the server's "turn".
fn similar_services(name: &str, known: &[String]) -> Vec<String> {
    let reworded = name.to_lowercase().replace(".switch_", ".turn_").replace(".power_", ".turn_");
    closest(&reworded, known.iter().map(String::as_str))
}

/// A call of the service `name`, with its target among the parameters.
pub fn call(facts: &Facts, name: &str, params: &Params) -> Result<Intent> {
    let mut selection = TargetSelection::new(facts);
    let mut rest = params.clone();
    let mut fields = rest.take(target::is_target_field)?;
    // Asking for the named entities along with the services saves a round trip.
    for id in TargetFields::of(&fields).entities.iter().filter_map(|text| crate::id::normalise(text)) {
        facts.state(&id);
        guard::prefetch_for(facts, &id);
    }
    let (service, description) = describe(facts, name)?;

    if description.takes_target() {
        // As in a script's step.
        if let Some(Value::Object(nested)) =
            rest.take(|key| key == "target" && description.field(key).is_none())?.remove("target")
        {
            for (key, value) in nested {
                let both = fields.remove(&key).into_iter().chain([value]).collect::<Vec<_>>();
                fields.insert(key, if both.len() == 1 { both[0].clone() } else { both.into() });
            }
        }
        let domains = domains(&service, &description);
        aim_at_targets(&mut selection, &service, &domains, targets(facts, &service, &fields, &domains)?, &rest)?;
    } else {
        let typed = |(key, given): &(String, Given)| {
            Ok((key.clone(), values::typed(key, given, description.field(key), None)?))
        };
        let data = params.0.iter().map(typed).collect::<Result<Map<_, _>>>()?;
        if matches!(service.parts(), ("scene", "apply")) {
            guard::scene_members(&data).iter().try_for_each(|member| facts.find(member, &[]).map(drop))?;
        }
        selection.add_call(Call::new(service, data));
    }
    let mut intent = selection.finish()?;
    intent.calls.iter_mut().for_each(|call| call.wants_response = description.responds());
    Ok(intent)
}

/// A call of a service on targets that have been found already.
pub fn call_on(facts: &Facts, service: &Service, targets: Vec<Target>, params: &Params) -> Result<Intent> {
    let (service, description) = describe(facts, &service.to_string())?;
    let mut selection = TargetSelection::new(facts);
    aim_at_targets(&mut selection, &service, &domains(&service, &description), targets, params)?;
    selection.finish()
}

/// The domains of the entities that a service takes; empty if it takes any.
fn domains<'a>(service: &'a Service, description: &'a Description) -> Vec<&'a str> {
    let described = description.domains();
    if described.is_empty() && guard::is_entity_domain(&service.domain) { vec![&service.domain] } else { described }
}

fn aim_at_targets(
    selection: &mut TargetSelection,
    service: &Service,
    domains: &[&str],
    targets: Vec<Target>,
    params: &Params,
) -> Result<()> {
    let facts = selection.facts;
    let targets = selection.narrow(targets, if domains.is_empty() { &PLACE_DOMAINS } else { domains });
    let targets = groups::split(selection, targets, params, None);
    facts.complete()?;

    for (target, state) in targets {
        let own = if service.is_generic() { Service::new(state.domain(), &service.name) } else { service.clone() };
        let description = selection.description(&own);
        let in_domain = facts.services().is_some_and(|all| all.has(&own))
            && (domains.is_empty() || domains.contains(&state.domain()));
        if !in_domain || !description.suits(state) && state.is_available() {
            match target.origin {
                Origin::Named => return Err(unsupported(service, state)),
                _ if in_domain => selection.leave_out(&target),
                _ => {}
            }
            continue;
        }
        let mut params = selection.normalise_params(state.domain(), params)?;
        for (key, _) in
            params.iter().filter(|(key, _)| description.field(key).is_none() && !selection::is_undescribed(key))
        {
            // An integration may take more than it describes, so only a likely slip is stopped here.
            let error = selection::unknown_field(key, &own.to_string(), &description, "");
            if !error.candidates.is_empty() {
                return Err(error);
            }
        }
        let ignores_mode = own.parts() == ("climate", "set_temperature")
            && integrations::of(facts, &target.id).contains(&Behaviour::IgnoresModeWithSetPoint);
        if ignores_mode {
            let mode = params.extract_if(.., |(key, _)| key == "hvac_mode").collect();
            selection.add(&target, state, (Service::new("climate", "set_hvac_mode"), mode), false)?;
        }
        let is_useful_without_params = params.is_empty() || !own.name.starts_with("set_");
        if !selection.add(&target, state, (own, params), is_useful_without_params)? {
            selection.mark_as_undone(&target, state);
        }
    }
    Ok(())
}

/// Every entity that the target fields address.
fn targets(facts: &Facts, service: &Service, fields: &Map<String, Value>, domains: &[&str]) -> Result<Vec<Target>> {
    let spec = TargetFields::of(fields);
    if spec.is_empty() || spec.all && domains.is_empty() {
        let wanted = if spec.all { "does not take entity_id=all" } else { "needs a target" };
        return Err(Kind::Usage.error(format!("{service} {wanted}")).hint("add entity_id=..., or area_id=..."));
    }
    let mut found = covered(facts, &spec, domains)?;
    if let Some(excluded) = fields.get("exclude") {
        let excluded =
            excluded.as_object().ok_or_else(|| Kind::Usage.error("exclude must be a JSON object of target fields"))?;
        let excluded = covered(facts, &TargetFields::of(excluded), domains)?;
        let excluded: HashSet<_> = excluded.iter().flat_map(|target| facts.leaves(&target.id)).collect();
        // A group would hand the call on to what is excluded.
        let leaves = |target: &Target| -> Vec<_> {
            let own = |leaf: &str| if leaf == target.id { target.clone() } else { target.member(leaf) };
            facts.leaves(&target.id).into_iter().filter(|leaf| !excluded.contains(leaf)).map(own).collect()
        };
        found = found.iter().flat_map(leaves).collect();
    }
    // A group beside all its members would move them twice, and a toggle back again.
    let ids: HashSet<_> = found.iter().map(|target| target.id.clone()).collect();
    found.retain(|target| {
        let members = facts.state(&target.id).map(State::members).unwrap_or_default();
        members.is_empty() || target.id.starts_with("group.") || !members.iter().all(|member| ids.contains(*member))
    });
    Ok(found)
}

fn covered(facts: &Facts, spec: &TargetFields, domains: &[&str]) -> Result<Vec<Target>> {
    let by_name = if domains.is_empty() { Vec::new() } else { [domains, &["group"]].concat() };
    let named: Vec<_> = spec.entities.iter().map(|text| facts.find(text, &by_name)).collect();
    let all = if spec.all { facts.states(domains) } else { Vec::new() };
    let expansion = facts.expand(spec);
    let mut found = named.into_iter().collect::<Result<Vec<_>>>()?.concat();
    found.extend(all.iter().map(|state| Target::new(&state.entity_id, Origin::Included)));

    let Some(expansion) = expansion else { return Ok(found) };
    let missing = [
        ("area", &expansion.missing_areas),
        ("floor", &expansion.missing_floors),
        ("label", &expansion.missing_labels),
        ("device", &expansion.missing_devices),
    ];
    if let Some((kind, id)) = missing.into_iter().find_map(|(kind, ids)| Some((kind, ids.first()?))) {
        let known: Vec<&str> = match kind {
            "area" => facts.areas().iter().map(|area| area.area_id.as_str()).collect(),
            "floor" => facts.floors().iter().map(|floor| floor.floor_id.as_str()).collect(),
            _ => Vec::new(),
        };
        let error = Kind::NotFound.error(format!("there is no {kind} with the id {id:?}"));
        return Err(error.candidates(closest(id, known)).hint(format!("{kind}_id takes an id, not a name")));
    }
    let concerned = expansion
        .referenced_entities
        .iter()
        .filter(|id| facts.is_visible(id) && (by_name.is_empty() || by_name.contains(&crate::id::domain(id))));
    found.extend(concerned.map(|id| Target::new(id, Origin::Included)));
    Ok(found)
}

fn unsupported(service: &Service, state: &State) -> kit::Error {
    Kind::Usage
        .error(format!("{} does not support {service}", state.entity_id))
        .caused_by(kit::Cause::Unsupported)
        .hint(format!("ha-ctl services {}", state.domain()))
}
