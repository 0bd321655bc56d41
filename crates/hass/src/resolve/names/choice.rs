//! Choosing among the entities that answer to a request.

use std::collections::HashSet;

use language::names::{prefer, spelt_alike};

use super::directory::Entity;
use super::fit::Candidate;
use super::kinds::KindMatch;
use super::request::NameQuery;

/// Narrows the entities that bear the very name asked for.
pub fn among_namesakes(namesakes: &mut Vec<&Entity>, text: &str, request: &NameQuery) {
    prefer(namesakes, |entity| !entity.secondary);
    prefer(namesakes, |entity| entity.names().any(|name| spelt_alike(text, name)));
    // The parts of one device often share its name, and then that name tells which is meant: the
    // Garage Door is the cover, not its light.
    if let Some(kind) = request.kind.filter(|_| in_one_area(namesakes)) {
        prefer(namesakes, |entity| kind.kind_match(entity, true) == KindMatch::Sure);
    }
}

/// The entities that a singular may mean: those that no other beats.
pub fn for_singular<'a>(mut fits: Vec<Candidate<'a, '_>>) -> Vec<&'a Entity> {
    prefer(&mut fits, |fit| fit.there || fit.whole);
    drop_companions(&mut fits);
    // A switch called Fan drives a fan, so a real fan is no better a match.
    let kind_match = |fit: &Candidate| match (fit.kind_match, fit.entity.domain()) {
        (KindMatch::Unrelated, "switch") => KindMatch::Sure,
        (kind_match, _) => kind_match,
    };
    let best = fits.iter().map(kind_match).max();
    let best_whole = fits.iter().filter(|fit| fit.whole).map(kind_match).max();
    fits.retain(|fit| {
        let kind_match = Some(kind_match(fit));
        if fit.whole { kind_match == best_whole } else { kind_match == best && best > best_whole }
    });
    prefer(&mut fits, |fit| fit.there);
    prefer(&mut fits, |fit| !fit.entity.secondary);
    fits.iter().map(|fit| fit.entity).collect()
}

/// The entities that a plural takes in.
pub fn for_plural<'a>(mut fits: Vec<Candidate<'a, '_>>) -> Vec<&'a Entity> {
    fits.retain(|fit| !fit.needs_own_name);
    prefer(&mut fits, |fit| fit.kind_match != KindMatch::Unrelated);
    // An entity that bears the name and has no area is one of them too.
    let named = |fit: &Candidate| fit.whole && fit.entity.area_id.is_none() && fit.entity.members.is_empty();
    if fits.iter().any(|fit| fit.there) {
        fits.retain(|fit| fit.there || named(fit));
    }
    // "All windows" takes in one that has only a contact.
    let is_opening = |fit: &Candidate| matches!(fit.entity.device_class.as_deref(), Some("window" | "door"));
    prefer(&mut fits, |fit| !matches!(fit.entity.domain(), "sensor" | "binary_sensor") || is_opening(fit));
    // Where there are several lamps, "lamps" leaves the ceiling light alone.
    if fits.iter().filter(|fit| fit.kind_match == KindMatch::Sure).count() > 1 {
        fits.retain(|fit| fit.kind_match == KindMatch::Sure);
    }
    drop_companions(&mut fits);
    fits.iter().map(|fit| fit.entity).collect()
}

/// Whether all are in the same area, or all in none.
pub fn in_one_area(entities: &[&Entity]) -> bool {
    entities.windows(2).all(|pair| pair[0].area_id == pair[1].area_id)
}

/// Drops what is named after a device that also fits, as Kettle Power is after Kettle.
fn drop_companions(fits: &mut Vec<Candidate>) {
    let is_device = |fit: &Candidate| !is_accessory(fit.entity);
    if fits.iter().all(is_device) {
        return;
    }
    let devices: HashSet<_> =
        (fits.iter().filter(|fit| is_device(fit))).map(|fit| (fit.name.words(), &fit.entity.area_id)).collect();
    fits.retain(|fit| {
        let name = fit.name.words();
        let follows = |length: usize| devices.contains(&(name[..length].to_vec(), &fit.entity.area_id));
        is_device(fit) || fit.whole || !(1..=name.len()).any(follows)
    });
}

/// Whether an entity reports on a device or tunes it, rather than being one.
fn is_accessory(entity: &Entity) -> bool {
    matches!(
        entity.domain(),
        "sensor" | "binary_sensor" | "number" | "select" | "update" | "event" | "device_tracker" | "remote"
    )
}
