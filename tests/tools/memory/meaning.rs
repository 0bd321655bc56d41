//! The real models, which are fetched once into the target folder.

use std::path::Path;

use kit::env::Env;
use models::{Embedder, Reranker};

use super::{add, add_at_once, assert_private_and_without, found};
use crate::support::{Home, MODELS};

/// The expected numbers are those of the unrounded models.
#[test]
#[ignore = "downloads the models"]
fn a_served_search_finds_the_same_with_the_same_scores() {
    let home = Home::with_models_and_own_house();
    for text in
        ["The spare key is under the flower pot", "The boiler was serviced in March", "The bikes are in the shed"]
    {
        home.ok(&format!("memory-ctl add general '{text}'"));
    }
    let _daemon = home.serve();
    for query in ["where is the house key", "heating repair", "where is the house key"] {
        let line = format!("memory-ctl search '{query}' --json");
        let own = home.command(&line).env("HOMEAI_DIRECT", "1").output().unwrap();
        assert_eq!(home.command(&line).output().unwrap(), own);
    }
    assert_eq!(home.commands_served(), 3);
}

#[test]
#[ignore = "downloads the models"]
fn the_models_agree_with_their_originals() {
    let env = Env::at(Home::with_models().path("")).with("HOMEAI_MODEL_DIR", MODELS);
    let close = |got: &[f32], expected: &[f32], slack: f32| {
        assert!(expected.iter().enumerate().all(|(at, x)| (got[at] - x).abs() < slack), "{got:?}");
    };
    let embedder = Embedder::open(&env).unwrap().unwrap();
    let texts = ["I take my coffee black", "Zoë's café opens at 7:30 (not Sundays)!"];
    let vectors = embedder.embed(&texts).unwrap();
    close(&vectors[0], &[-0.0245, 0.0365, -0.0501, 0.074, 0.0879, -0.014], 0.015);
    close(&vectors[1], &[0.0269, -0.0746, 0.0329, -0.0008, 0.0097, 0.0827], 0.015);
    assert_eq!(embedder.embed(&texts.repeat(30)).unwrap()[59], vectors[1]);
    let answers = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ];
    let scores = Reranker::open(&env).unwrap().unwrap().score("How many people live in Berlin?", &answers).unwrap();
    close(&scores, &[8.607, -4.320], 0.4);
}

#[test]
#[ignore = "downloads the models"]
fn memories_are_found_by_meaning_and_nonsense_finds_nothing() {
    let home = Home::with_models();
    let cases = [
        ("'how do I like my espresso'", "User takes coffee black"),
        ("'which vehicle is ours'", "The car is a green Volvo"),
        ("'garbage collection day'", "The bins go out on Monday"),
        ("钥匙在哪里", "备用钥匙放在花盆下面"),
        ("4711", "Locker 4711 holds the skis"),
    ];
    for (_, memory) in cases {
        add(&home, memory);
    }
    for (query, memory) in cases {
        assert_eq!(found(&home, query), [memory]);
    }
    for nothing in ["'quantum field theory'", "zzqx", "'qwertyuiop asdfgh'", "天气怎么样", "9999", "🙂"] {
        assert_eq!(found(&home, nothing), [""; 0], "{nothing}");
    }
    home.ok("memory-ctl add general 'User drinks coffee with milk now'").says("may replace \"User takes coffee black");
}

#[test]
#[ignore = "downloads the models"]
fn a_memory_is_read_with_the_ones_beside_it() {
    let home = Home::with_models();
    for memory in [
        "Ines went to a pottery class in Porto",
        "Ines made a blue bowl there",
        "The bins go out on Monday",
        "The car is a green Volvo",
        "Ines made a blue scarf there",
    ] {
        add(&home, memory);
    }
    let hits = found(&home, "'what did Ines make in Porto'");
    let place = |word| hits.iter().position(|hit| hit.contains(word)).unwrap();
    assert!(place("bowl") < place("scarf"), "{hits:?}");
    assert!(!hits.iter().any(|hit| hit.contains("bins")), "{hits:?}");
}

#[test]
#[ignore = "downloads the models"]
fn concurrent_adds_index_each_memory_once() {
    let home = Home::with_models();
    add_at_once(&home, 100);
    let size = || super::files_in(&home.path(".cache")).iter().map(|path| path.metadata().unwrap().len()).sum::<u64>();
    let (before, hit) = (size(), home.ok("memory-ctl search 'where is parcel 42' --limit 1").prints("locker 42"));
    assert_eq!((before, size()), (16 + 100 * 396, before));
    home.ok(&format!("memory-ctl delete {}", hit.column(0)[0]));
    assert_eq!(size(), before - 396);
    assert_private_and_without(&home, "locker 42");
}

#[test]
#[ignore = "downloads the models"]
fn a_damaged_model_is_named_and_search_goes_on() {
    let mut home = Home::with_models();
    let path = |folder: &Path| folder.join(models::EMBEDDER.version() + ".safetensors");
    let whole = std::fs::read(path(MODELS.as_ref())).unwrap();
    let folder = home.path("models");
    kit::store::replace(&path(&folder), &whole[..whole.len() / 2]).unwrap();
    home.set("HOMEAI_MODEL_DIR", folder.to_str().unwrap());
    add(&home, "Tea at four");
    home.ok("memory-ctl search tea").says("cut short").says("model install").prints("Tea at four");
}
