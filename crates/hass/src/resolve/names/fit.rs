//! Whether one entity answers to a request, and how well.

use language::names::{Overlap, Phrase, WordSet, is_contrast, is_plural_of, overlap, same_word};
use language::vocabulary::names::PLURAL_ENDING;

use super::directory::Entity;
use super::kinds::KindMatch;
use super::request::NameQuery;
use super::similarity::alike;
use super::vocabulary::{FITTINGS, MODE_WORDS, OCCASION_WORDS, SETTINGS};

/// Domains whose entities do something, and are named after what they do it to.
const ACTIONS: &[&str] = &["scene", "script", "automation", "button", "input_button"];

/// How an entity accounts for every word of a request.
#[derive(Clone, Copy)]
pub struct Candidate<'a, 'n> {
    /// The entity.
    pub entity: &'a Entity,
    /// The name or alias that fits.
    pub name: &'n Phrase,
    /// It is in the places asked for, and not just named after them.
    pub there: bool,
    /// How well its domain and class answer to the kind asked for.
    pub kind_match: KindMatch,
    /// All of the name was said.
    pub whole: bool,
    /// The name has the singular of the request's noun.
    pub singular: bool,
    /// It is secondary, and not of a kind that is asked for all the same, as batteries are.
    pub needs_own_name: bool,
}

impl<'a, 'n> Candidate<'a, 'n> {
    /// The best fit of any of the entity's `names`. With `one_domain`, the caller has already said
    /// what sort of entity it wants.
    pub fn best(request: &NameQuery, entity: &'a Entity, names: &'n [Phrase], one_domain: bool) -> Option<Self> {
        let fits = names.iter().filter_map(|name| Self::new(request, entity, name, one_domain));
        fits.max_by_key(|fit| (fit.whole, fit.kind_match))
    }

    fn new(request: &NameQuery, entity: &'a Entity, name: &'n Phrase, one_domain: bool) -> Option<Self> {
        let words = name.words();
        let shared = overlap(&request.words, &words, alike);
        let placed = request.words_placing(entity);
        let kind_words = request.kind_words();
        if !(shared.asked | placed | kind_words).covers(request.content) {
            return None;
        }
        let literal = overlap(&request.words, &words, same_word);
        let named_so = literal.asked.covers(kind_words);
        let kind_match = request.kind.map_or(KindMatch::Sure, |kind| kind.kind_match(entity, named_so));
        let related = kind_match != KindMatch::Unrelated;
        if !related && !shared.asked.covers(kind_words) {
            return None;
        }

        // With only a place and a kind to go by, "light" is no claim on the one called Lamp.
        let distinct = !request.own_words().is_empty();
        let said = if distinct { shared } else { literal };
        let unsaid = unsaid(request, entity, &words, said);
        let area_named = request.places_of(entity).any(|at| at.whole && !at.place.is_floor);
        let stands_alone = (shared.asked | kind_words).covers(request.content);
        let whole = unsaid.is_empty() && (distinct || area_named || stands_alone);

        let there = (placed | if related { kind_words } else { WordSet::default() }).covers(request.place_words);
        if !there && !is_named_after_place(request, entity, &words, whole) {
            return None;
        }
        let of_kind = related && request.kind.is_some();
        let left_out = if distinct { unsaid } else { self::unsaid(request, entity, &words, shared) };
        let trusted = of_kind || one_domain && related;
        let needs_own_name = entity.secondary && !(related && request.kind.is_some_and(|kind| kind.is_diagnostic()));
        if needs_own_name && !whole || !trusted && is_only_related(entity, &words, left_out, related) {
            return None;
        }
        let noun = request.noun().map_or("", |at| request.words[at]);
        let singular = words.iter().any(|word| {
            is_plural_of(noun, word)
                || noun.ends_with(PLURAL_ENDING) && !word.ends_with(PLURAL_ENDING) && alike(noun, word)
        });
        let kind_match = if distinct && related { KindMatch::Sure } else { kind_match };
        Some(Self { entity, name, there, kind_match, whole, singular, needs_own_name })
    }
}

/// The words of a name that the request left out. The name of a place that it gave by another name
/// counts as said: "study lamp" says all of Office Lamp.
fn unsaid(request: &NameQuery, entity: &Entity, name: &[&str], said: Overlap) -> WordSet {
    let places = request.places_of(entity).filter(|mention| mention.whole);
    let place_names = places.flat_map(|mention| &mention.place.names);
    let left_out = WordSet::span(0..name.len()) - said.name;
    place_names.fold(left_out, |left_out, place| left_out - overlap(&place.words(), name, alike).name)
}

/// Whether an entity outside the place asked for may still be meant, as a Garage Door on the drive
/// is. Guest Bedroom Lamp is not named after Bedroom, nor Bedroom Lamp 2 after Bedroom 2.
fn is_named_after_place(request: &NameQuery, entity: &Entity, name: &[&str], whole: bool) -> bool {
    if entity.area_id.is_some() && request.insists_on_place() {
        return false;
    }
    let missing = request.place_words - request.words_placing(entity);
    let place: Vec<_> = (0..request.words.len()).filter(|&at| missing.has(at)).map(|at| request.words[at]).collect();
    let at = overlap(&place, name, alike).name;
    let (Some(first), Some(last)) = (at.first(), at.last()) else { return false };
    let numbered = name.get(last + 1).is_some_and(|word| language::names::is_number(word));
    at == WordSet::span(first..last + 1) && (whole || first == 0 && !numbered)
}

/// Whether the entity only has to do with the thing asked for, going by the `unsaid` words of its
/// name: TV Backlight is not the TV, Pump Schedule not the pump, and Open Gate not the gate.
fn is_only_related(entity: &Entity, name: &[&str], unsaid: WordSet, related: bool) -> bool {
    let domain = entity.domain();
    if ACTIONS.contains(&domain) {
        return !(unsaid - WordSet::of(name, |word| OCCASION_WORDS.contains(&word) || word == domain)).is_empty();
    }
    let nouns = WordSet::of(name, |word| !is_contrast(word) && !FITTINGS.contains(&word));
    let Some(noun) = nouns.last().filter(|&at| unsaid.has(at)) else { return false };
    !related
        || domain == "switch" && SETTINGS.contains(&name[noun])
        || domain == "input_boolean" && !MODE_WORDS.contains(&name[noun])
}
