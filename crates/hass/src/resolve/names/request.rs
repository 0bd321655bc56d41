//! The parts of a request: its places, its kind, its number, and the words left for a name.

use language::names::{Phrase, WordSet, is_contrast};

use super::places::{self, Places};
use super::vocabulary::{PREPOSITIONS, QUANTIFIERS};
use super::{Entity, kinds};

/// A request, read against the places of one home.
pub struct Request<'a> {
    /// Its words.
    pub words: Vec<&'a str>,
    /// The words that an entity must account for.
    pub content: WordSet,
    /// The places that it speaks of.
    pub places: Vec<places::Mention<'a>>,
    /// The words that are the whole name of a place.
    pub place_words: WordSet,
    /// The kind that it asks for.
    pub kind: Option<kinds::Mention>,
    /// Whether it says "all", "every" or "both".
    pub all: bool,
    /// Whether it says "everywhere" or "in the house".
    pub everywhere: bool,
}

impl<'a> Request<'a> {
    /// Reads `asked`.
    pub fn new(asked: &'a Phrase, places: &'a Places<'a>) -> Self {
        let words = asked.words();
        let places = places.mentioned(&words);
        let place_words = union(places.iter().filter(|place| place.whole));
        let quantifiers = WordSet::of(&words, |word| QUANTIFIERS.contains(&word)) - place_words;
        let house = whole_house(&words) - place_words;
        let fillers: WordSet = (0..words.len()).filter(|&at| is_filler(&words, at)).collect();
        Self {
            content: WordSet::span(0..words.len()) - quantifiers - house - (fillers - place_words),
            kind: kinds::Mention::find(&words, place_words),
            all: !quantifiers.is_empty(),
            everywhere: !house.is_empty(),
            words,
            places,
            place_words,
        }
    }

    /// The words that name its kind.
    pub fn kind_words(&self) -> WordSet {
        self.kind.map(|kind| kind.words).unwrap_or_default()
    }

    /// The words that are neither place nor kind, which only a name can account for.
    pub fn own_words(&self) -> WordSet {
        self.content - union(self.places.iter()) - self.kind_words()
    }

    /// The noun that it is about: "spots" in "left spots in the kitchen".
    pub fn noun(&self) -> Option<usize> {
        ((self.own_words() | self.kind_words()) - WordSet::of(&self.words, is_contrast)).last()
    }

    /// Whether it names a place, and nothing in it.
    pub fn is_bare_place(&self) -> bool {
        let one_partly = matches!(&self.places[..], [only] if only.words == self.content);
        one_partly || !self.place_words.is_empty() && self.place_words == self.content
    }

    /// Whether it is a place with a plural kind, and no more: "bedroom lights".
    pub fn is_place_with_plural(&self) -> bool {
        !self.place_words.is_empty()
            && self.kind.is_some_and(|kind| kind.plural || self.all)
            && (self.place_words | self.kind_words()).covers(self.content)
            && !self.kind_words().covers(self.place_words)
    }

    /// Whether a place follows "in" or the like, and so cannot be a part of a name.
    pub fn insists_on_place(&self) -> bool {
        let before = self.place_words.first().and_then(|at| at.checked_sub(1));
        before.is_some_and(|at| PREPOSITIONS.contains(&self.words[at]))
    }

    /// The places spoken of that hold `entity`.
    pub fn places_of(&self, entity: &Entity) -> impl Iterator<Item = &places::Mention<'a>> {
        self.places.iter().filter(|mention| mention.place.holds(entity.area_id.as_deref()))
    }

    /// The words that the place of `entity` accounts for.
    pub fn words_placing(&self, entity: &Entity) -> WordSet {
        union(self.places_of(entity))
    }
}

fn union<'a>(places: impl Iterator<Item = &'a places::Mention<'a>>) -> WordSet {
    places.fold(WordSet::default(), |all, place| all | place.words)
}

/// At the end, these words are a part of a name: "Lamp A", "Heating On".
fn is_filler(words: &[&str], at: usize) -> bool {
    let leads = at + 1 < words.len();
    match words[at] {
        "please" => true,
        "a" | "an" => leads && at == 0,
        "number" => leads && language::names::is_number(words[at + 1]),
        word => leads && PREPOSITIONS.contains(&word),
    }
}

/// The words that mean the whole home.
fn whole_house(words: &[&str]) -> WordSet {
    let length = match words {
        [.., "in" | "of", "whole" | "entire", "house" | "home" | "flat" | "apartment"] => 3,
        [.., "in" | "of" | "around", "house" | "home" | "flat" | "apartment"] => 2,
        [.., "everywhere"] => 1,
        _ => 0,
    };
    WordSet::span(words.len() - length..words.len())
}
