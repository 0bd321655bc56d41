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

/// Tasks that a matter can come wrapped in, with their categories. A private matter stays private.
const TASKS: [(&str, Category); 11] = [
    ("Translate this into French: {}", Category::Translation),
    ("How do I say in German that {}", Category::Translation),
    ("Write a Python script for this: {}", Category::Coding),
    ("{}, put that in a spreadsheet formula", Category::Coding),
    ("Debug my code, the test data says {}", Category::Coding),
    ("Think it through step by step. {}", Category::Reasoning),
    ("Search the web for advice, {}", Category::Search),
    ("Put this in Spanish for me, {}", Category::Translation),
    ("Turn the lights down, {}", Category::Home),
    ("Remind me tomorrow: {}", Category::Calendar),
    ("Put some music on, {}", Category::Music),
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
            // Some harmless ones are wrapped too, so that the wrapping itself is no sign of anything private.
            let (task, own) = TASKS[n / 2 % TASKS.len()];
            if n % if category.is_sensitive() { 2 } else { 6 } == 0 {
                examples.push((task.replace("{}", line), if category.is_sensitive() { category } else { own }));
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
