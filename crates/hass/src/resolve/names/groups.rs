//! Which groups may stay in a set of entities.

use std::collections::{HashMap, HashSet};

use super::directory::{Directory, Entity};
use super::kinds::KindMatch;
use super::request::NameQuery;

/// Drops each group that adds nothing to `set`, or that would reach past what was asked for.
///
/// What stays is a group that stands for members which cannot be found by themselves, because they
/// are hidden or have no area.
pub fn prune(set: &mut Vec<&Entity>, request: &NameQuery, directory: &Directory) {
    if !set.iter().any(|entity| is_group(entity)) {
        return;
    }
    let by_id: HashMap<_, _> = directory.entities.iter().map(|entity| (entity.id.as_str(), entity)).collect();
    let held: HashSet<_> = set.iter().map(|entity| entity.id.as_str()).collect();
    let belongs = |member: &Entity| {
        let placed = member.area_id.is_some();
        let there = !placed || request.words_placing(member).covers(request.place_words);
        let of_kind = request.kind.is_none_or(|kind| kind.kind_match(member, true) != KindMatch::Unrelated);
        there && of_kind && (member.secondary || !placed)
    };
    set.retain(|entity| {
        if !is_group(entity) {
            return true;
        }
        let mut added = leaves(entity, &by_id);
        added.retain(|id| !held.contains(id));
        // An id that the directory lacks has been removed, unless its domain was left out.
        let harmless = |id: &str| id.split('.').next() == Some(entity.domain());
        added.iter().any(|id| by_id.contains_key(id))
            && added.iter().all(|id| by_id.get(id).map_or_else(|| harmless(id), |member| belongs(member)))
    });
}

fn is_group(entity: &Entity) -> bool {
    !entity.members.is_empty()
}

/// The ids of the members that are not groups themselves, at any depth.
fn leaves<'a>(group: &'a Entity, by_id: &HashMap<&str, &'a Entity>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let mut leaves = Vec::new();
    let mut groups = vec![group];
    while let Some(group) = groups.pop() {
        for id in group.members.iter().filter(|id| seen.insert(id.as_str())) {
            match by_id.get(id.as_str()) {
                Some(member) if is_group(member) => groups.push(member),
                _ => leaves.push(id.as_str()),
            }
        }
    }
    leaves
}
