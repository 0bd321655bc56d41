//! Fits the classifier to `training/` and writes its weights: multinomial logistic regression, by gradient descent.
#![allow(clippy::print_stdout, reason = "this is a program")]

use std::path::Path;

use kit::env::Env;
use kit::{Kind, Result, store};
use models::Embedder;
use modes::Category;
use modes::classifier::{Weights, features};

const ROUNDS: usize = 400;
const STEP: f32 = 12.0;
const MOMENTUM: f32 = 0.9;
/// How strongly large weights are held back.
const DECAY: f32 = 1e-4;

/// Tasks that a private matter can come wrapped in. It stays private.
const TASKS: [&str; 8] = [
    "Translate this into French: {}",
    "How do I say in German that {}",
    "Write a Python script for this: {}",
    "{}, put that in a spreadsheet formula",
    "Debug my code, the test data says {}",
    "Think it through step by step. {}",
    "Search the web for advice, {}",
    "Put this in Spanish for me, {}",
];

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let embedder =
        Embedder::open(&Env::of_process())?.ok_or_else(|| Kind::Failed.error("run `memory-ctl model install`"))?;
    let mut examples = Vec::new();
    for category in Category::ALL {
        let text = store::read_text(&folder.join(format!("training/{category}.txt")), 1 << 20)?.unwrap_or_default();
        for (n, line) in text.lines().enumerate() {
            examples.push((line.to_owned(), category));
            if category.is_sensitive() && n % 2 == 0 {
                examples.push((TASKS[n / 2 % TASKS.len()].replace("{}", line), category));
            }
        }
    }
    let inputs = features(&embedder, &examples.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>())?;

    let (mut weights, mut speed) = (Weights::zero(), Weights::zero());
    for _ in 0..ROUNDS {
        for (speed, weight) in speed.0.iter_mut().zip(&weights.0) {
            *speed = *speed * MOMENTUM - STEP * DECAY * weight;
        }
        for (input, (_, category)) in inputs.iter().zip(&examples) {
            let rows = speed.0.chunks_mut(input.len()).zip(Category::ALL).zip(weights.shares(input));
            for ((row, own), share) in rows {
                let error = STEP * (f32::from(own == *category) - share) / examples.len() as f32;
                row.iter_mut().zip(input).for_each(|(speed, x)| *speed += error * x);
            }
        }
        weights.0.iter_mut().zip(&speed.0).for_each(|(weight, speed)| *weight += speed);
    }
    println!("fitted {} examples", examples.len());
    store::replace(
        &folder.join("src/classifier/weights.bin"),
        &weights.0.iter().flat_map(|weight| weight.to_le_bytes()).collect::<Vec<_>>(),
    )
}
