//! The order in which the readings of a text are tried.

use language::names::{Lexicon, Phrase, WordSet, closest};

use super::directory::{Directory, Entity};
use super::fit::Candidate;
use super::outcome::{Basis, Found, Miss};
use super::places::Places;
use super::request::NameQuery;
use super::similarity::is_everyday;
use super::vocabulary::{EXACTLY_TWO, QUANTIFIERS};
use super::{choice, groups, kinds};

/// Domains whose entities are named after their room by their makers' apps, not by their owners.
const NAMED_BY_ROOM: &[&str] = &["media_player", "remote", "climate", "camera", "sensor", "binary_sensor"];

/// What one reading of a text leads to.
enum Answer<'a> {
    Clear(Vec<&'a Entity>, Basis),
    Tie(Vec<&'a Entity>),
}

impl<'a> Answer<'a> {
    fn one(entities: Vec<&'a Entity>, basis: Basis) -> Option<Self> {
        if entities.len() > 1 { Some(Self::Tie(entities)) } else { Self::all(entities, basis) }
    }

    fn all(entities: Vec<&'a Entity>, basis: Basis) -> Option<Self> {
        (!entities.is_empty()).then_some(Self::Clear(entities, basis))
    }

    fn entities(&self) -> &[&'a Entity] {
        let (Self::Clear(entities, _) | Self::Tie(entities)) = self;
        entities
    }

    fn finish(self, corrected: bool) -> Result<Found<'a>, Miss<'a>> {
        match self {
            Self::Clear(entities, basis) => Ok(Found { entities: by_id(entities), basis, corrected }),
            Self::Tie(entities) => Err(Miss::Ambiguous(by_id(entities))),
        }
    }
}

fn by_id(mut entities: Vec<&Entity>) -> Vec<&Entity> {
    entities.sort_by_key(|entity| &entity.id);
    entities.dedup_by_key(|entity| &entity.id);
    entities
}

/// A home, made ready for one request.
pub struct Search<'a, 'd> {
    directory: &'a Directory,
    domains: &'d [&'d str],
    places: Places<'a>,
}

impl<'a, 'd> Search<'a, 'd> {
    /// A search among the entities in `domains`.
    pub fn new(directory: &'a Directory, domains: &'d [&'d str]) -> Self {
        Self { directory, domains, places: Places::new(directory) }
    }

    /// What `text`, read as `asked`, means.
    pub fn resolve(&self, text: &str, asked: &Phrase) -> Result<Found<'a>, Miss<'a>> {
        let request = NameQuery::new(asked, &self.places);
        // Ids outlive renames and moves, so they count only for a text that is written like one.
        let by_object_id = || Answer::one(self.select(|entity| entity.object_id() == text.trim()), Basis::Name);
        let answer = text.contains('_').then(by_object_id).flatten();
        let answer = answer.or_else(|| self.answer(text, asked, &request));
        if let Some(answer) = answer {
            return answer.finish(false);
        }
        self.corrected(&request).map_or_else(|| Err(self.miss(text, &request)), |answer| answer.finish(true))
    }

    fn wants(&self, entity: &Entity) -> bool {
        self.domains.is_empty() || self.domains.contains(&entity.domain())
    }

    fn select(&self, test: impl Fn(&Entity) -> bool) -> Vec<&'a Entity> {
        self.directory.entities.iter().filter(|entity| test(entity) && self.wants(entity)).collect()
    }

    fn answer(&self, text: &str, asked: &Phrase, request: &NameQuery) -> Option<Answer<'a>> {
        if request.is_place_with_plural() {
            let fits = self.fits(request);
            if fits.iter().any(|fit| fit.there && fit.kind_match != kinds::KindMatch::Unrelated)
                && let Some(answer) = self.plural(request, fits)
            {
                return Some(answer);
            }
        }
        let bearers = self.directory.index().bearers(asked).map(|at| &self.directory.entities[at]);
        let mut namesakes: Vec<_> = bearers.filter(|entity| self.wants(entity)).collect();
        if request.is_bare_place() && self.place_beats(&namesakes) {
            let place = self.place(request);
            if place.is_some() || namesakes.is_empty() && self.domains.len() != 1 {
                return place;
            }
        }
        choice::among_namesakes(&mut namesakes, text, request);
        Answer::one(namesakes, Basis::Name).or_else(|| self.described(request))
    }

    /// "Off kitchen" means the room, although its speaker is called Kitchen. That holds wherever the
    /// room's lights could be meant.
    fn place_beats(&self, namesakes: &[&Entity]) -> bool {
        let lights_too = self.domains.is_empty() || self.domains.contains(&"light");
        namesakes.iter().all(|entity| entity.secondary)
            || lights_too && namesakes.iter().any(|entity| NAMED_BY_ROOM.contains(&entity.domain()))
    }

    fn place(&self, request: &NameQuery) -> Option<Answer<'a>> {
        let mut there =
            self.select(|entity| !entity.secondary && request.words_placing(entity).covers(request.content));
        groups::prune(&mut there, request, self.directory);
        if shares_its_name(request) && !choice::in_one_area(&there) {
            return Some(Answer::Tie(there));
        }
        let only_one = self.domains.len() == 1 && there.len() == 1;
        Answer::all(there, if only_one { Basis::Described } else { Basis::Place })
    }

    fn fits(&self, request: &NameQuery) -> Vec<Candidate<'a, '_>> {
        let (index, one_domain, mut fits) = (self.directory.index(), self.domains.len() == 1, Vec::new());
        let (kind_words, mentions_place) = (request.kind_words(), !request.places.is_empty());
        for (at, by_name) in index.words_accounted_for(&request.words).into_iter().enumerate() {
            let entity = &self.directory.entities[at];
            let by_place = if mentions_place { request.words_placing(entity) } else { WordSet::default() };
            if (by_name | by_place | kind_words).covers(request.content) && self.wants(entity) {
                fits.extend(Candidate::best(request, entity, &index.names[at], one_domain));
            }
        }
        fits
    }

    fn described(&self, request: &NameQuery) -> Option<Answer<'a>> {
        if request.content.is_empty() {
            return None;
        }
        let fits = self.fits(request);
        let plural = match request.kind {
            Some(kind) if kind.words.last() == request.noun() => kind.plural,
            _ => fits.iter().any(|fit| fit.singular),
        };
        if (plural || request.all)
            && let Some(answer) = self.plural(request, fits.clone())
        {
            return Some(answer);
        }
        let by_name = !request.own_words().is_empty() || fits.iter().any(|fit| fit.whole);
        let mut entities = choice::for_singular(fits);
        if !by_name {
            groups::prune(&mut entities, request, self.directory);
        }
        Answer::one(entities, Basis::Described)
    }

    fn plural(&self, request: &NameQuery, fits: Vec<Candidate<'a, '_>>) -> Option<Answer<'a>> {
        let mut set = choice::for_plural(fits);
        groups::prune(&mut set, request, self.directory);
        let first = set.first()?;
        // "The lights" does not say which, unless they are all in one room.
        let placed = !request.place_words.is_empty() && !shares_its_name(request);
        let together = choice::in_one_area(&set) && (first.area_id.is_some() || !request.own_words().is_empty());
        let bounded = request.all || request.everywhere || placed || together || set.len() == 1;
        let one_sort = request.kind.is_some() || set.iter().all(|entity| entity.domain() == first.domain());
        let too_many = request.words.iter().any(|word| EXACTLY_TWO.contains(word)) && set.len() > 2;
        Some(if bounded && one_sort && !too_many { Answer::Clear(set, Basis::Set) } else { Answer::Tie(set) })
    }

    /// The answer on which all corrections of the request agree.
    fn corrected(&self, request: &NameQuery) -> Option<Answer<'a>> {
        let mut lexicon = Lexicon::default();
        let entity_names = self.directory.index().names.iter().flatten();
        entity_names.chain(self.places.names()).for_each(|name| lexicon.learn(name));
        lexicon.expect(kinds::words());
        let meant = |word: &str| is_everyday(word) || QUANTIFIERS.contains(&word);
        let readings = lexicon.readings(&request.words, meant);
        let answers =
            readings.iter().filter_map(|reading| self.answer("", reading, &NameQuery::new(reading, &self.places)));
        answers.reduce(|a, b| match (&a, &b) {
            (Answer::Clear(these, _), Answer::Clear(those, _)) if these == those => a,
            _ => Answer::Tie([a.entities(), b.entities()].concat()),
        })
    }

    fn miss(&self, text: &str, request: &NameQuery) -> Miss<'a> {
        let named = request.places.iter().filter(|mention| mention.whole).map(|mention| mention.place);
        if let Some(place) = named.min_by_key(|place| (place.is_floor, place.name)) {
            let present = self.select(|entity| !entity.secondary && place.holds(entity.area_id.as_deref()));
            return Miss::NothingThere { place: place.name.to_owned(), present: by_id(present) };
        }
        let near = closest(text, self.select(|_| true).into_iter().flat_map(Entity::names));
        let bearers = near.iter().flat_map(|name| by_id(self.select(|entity| entity.names().any(|own| own == name))));
        let mut closest = Vec::new();
        for entity in bearers {
            if closest.len() < 3 && !closest.contains(&entity) {
                closest.push(entity);
            }
        }
        Miss::Unknown { closest }
    }
}

/// Whether the same words name two areas, as an alias given to both does.
fn shares_its_name(request: &NameQuery) -> bool {
    let areas = || request.places.iter().filter(|mention| mention.whole && !mention.place.is_floor);
    areas().any(|area| areas().filter(|other| other.words == area.words).count() > 1)
}
