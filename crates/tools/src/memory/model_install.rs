use clap::Args;
use kit::Result;

use super::model_status::Models;
use super::progress;
use command::{Command, Context, Effect};

/// Fetch the models that are missing, from Hugging Face or HF_ENDPOINT
#[derive(Args)]
pub(super) struct Install {}

impl Command for Install {
    const NAME: &str = "model install";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Models;

    fn run(self, context: &mut Context) -> Result<Models> {
        for model in models::ALL {
            let bar = progress::bar(context, model.name, "{bytes}/{total_bytes}");
            bar.set_length(model.download_size());
            model.install(&context.env, &mut |bytes| bar.inc(bytes))?;
        }
        Ok(Models::of(&context.env))
    }
}
