//! A graph in ComfyUI's API format, and where in it a request's values go.

use std::collections::BTreeMap;
use std::path::Path;

use kit::{Error, Kind, Result, store};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::gaze::{ImageRequest, unsupported_option};

const SIZE_LIMIT: u64 = 32 << 20;
const SEEDS: &[&str] = &["seed", "noise_seed"];
/// How many nodes may lie between a sampler and its text. It also ends the walk in a graph that loops.
const MAX_LINK_DEPTH: usize = 32;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Graph(BTreeMap<String, Node>);

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    class_type: String,
    /// Each is a value, or a link such as `["4", 0]`.
    #[serde(default)]
    inputs: Map<String, Value>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// A node's id and the name of one of its inputs.
type Slot = (String, String);

impl Graph {
    pub fn built_in() -> Self {
        let sampler = json!({
            "model": ["model", 0], "positive": ["positive", 0], "negative": ["negative", 0], "latent_image": ["canvas", 0],
            "seed": 0, "steps": 25, "cfg": 6.0, "sampler_name": "euler", "scheduler": "normal", "denoise": 1.0,
        });
        let nodes = [
            ("model", "CheckpointLoaderSimple", json!({"ckpt_name": ""})),
            ("positive", "CLIPTextEncode", json!({"clip": ["model", 1], "text": ""})),
            ("negative", "CLIPTextEncode", json!({"clip": ["model", 1], "text": ""})),
            ("canvas", "EmptyLatentImage", json!({"width": 1024, "height": 1024, "batch_size": 1})),
            ("sampler", "KSampler", sampler),
            ("decode", "VAEDecode", json!({"samples": ["sampler", 0], "vae": ["model", 2]})),
            ("save", "SaveImage", json!({"images": ["decode", 0], "filename_prefix": "homeai"})),
        ];
        let node = |(id, class, inputs): (&str, &str, Value)| {
            let inputs = inputs.as_object().cloned().unwrap_or_default();
            (id.to_owned(), Node { class_type: class.to_owned(), inputs, rest: Map::new() })
        };
        Self(nodes.map(node).into())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = store::read_text(path, SIZE_LIMIT).map_err(|error| Error { kind: Kind::Usage, ..error })?;
        let text = text.ok_or_else(|| Kind::Usage.error(format!("there is no file {}", path.display())))?;
        Self::parse(&text).map_err(|why| {
            Kind::Usage.error(format!("{}: {why}", path.display())).hint("in ComfyUI, choose File > Export (API)")
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let whole: Value = serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?;
        if whole["nodes"].is_array() {
            return Err("it is the editor's own file, which the API does not take".into());
        }
        // A whole request, as copied from a script, holds the graph under `prompt`.
        let graph = Self::deserialize(&whole).or_else(|_| Self::deserialize(&whole["prompt"]));
        graph
            .ok()
            .filter(|graph| !graph.0.is_empty())
            .ok_or_else(|| "it is not a graph of nodes with a class_type".into())
    }

    /// Sets every value but the seed. A value that no node takes is an error, as it would be silently dropped.
    pub fn fill(&mut self, request: &ImageRequest, checkpoint: Option<String>) -> Result<()> {
        let positive = self.texts("{prompt}", "positive");
        let mut negative = self.texts("{negative}", "negative");
        // Models without a negative prompt are given the positive one, zeroed.
        negative.retain(|slot| !positive.contains(slot));
        self.write(&positive, "{prompt}", request.prompt.as_deref())?;
        self.write(&negative, "{negative}", request.negative.as_deref())?;
        let (width, height) = request.size.unzip();
        let values = [
            ("--checkpoint", "", "ckpt_name", Value::from(checkpoint)),
            ("--steps", "", "steps", request.steps.into()),
            ("--width", "Empty", "width", width.into()),
            ("--height", "Empty", "height", height.into()),
        ];
        for (option, class, input, value) in values {
            if !value.is_null() && !self.set(class, &[input], &value) {
                return Err(unsupported_option(option, "the graph"));
            }
        }
        if (request.seed.is_some() || request.count > 1) && !self.set_seed(0) {
            return Err(unsupported_option("a seed, which --seed and --count need", "the graph"));
        }
        Ok(())
    }

    /// Sets every seed, and returns whether there is one.
    pub fn set_seed(&mut self, seed: u64) -> bool {
        self.set("", SEEDS, &seed.into())
    }

    /// Sets these inputs, unless linked, in nodes whose class begins with `class`. Returns whether there is one.
    fn set(&mut self, class: &str, names: &[&str], value: &Value) -> bool {
        let nodes = self.0.values_mut().filter(|node| node.class_type.starts_with(class));
        let mut is_set = false;
        for (name, input) in nodes.flat_map(|node| &mut node.inputs) {
            if names.contains(&name.as_str()) && !input.is_array() {
                (*input, is_set) = (value.clone(), true);
            }
        }
        is_set
    }

    /// The inputs that hold `mark`; else the texts that feed the samplers' `side`.
    fn texts(&self, mark: &str, side: &str) -> Vec<Slot> {
        let inputs = self.0.iter().flat_map(|(id, node)| node.inputs.iter().map(move |input| (id, input)));
        let marked = inputs.filter(|(_, (_, value))| value.as_str().is_some_and(|text| text.contains(mark)));
        let mut slots: Vec<_> = marked.map(|(id, (name, _))| (id.clone(), name.clone())).collect();
        if slots.is_empty() {
            let is_guided = |node: &&Node| side == "positive" && node.class_type == "BasicGuider";
            let samplers = self.0.values().filter(|node| node.inputs.contains_key(side) || is_guided(node));
            slots.extend(samplers.filter_map(|sampler| self.text_behind(sampler, side)));
        }
        slots.sort();
        slots.dedup();
        slots
    }

    fn text_behind<'a>(&'a self, mut node: &'a Node, side: &str) -> Option<Slot> {
        for _ in 0..MAX_LINK_DEPTH {
            let id = node.inputs.get(side).or(node.inputs.get("conditioning"))?[0].as_str()?;
            node = self.0.get(id)?;
            if node.inputs.get("text").is_some_and(Value::is_string) {
                return Some((id.to_owned(), "text".to_owned()));
            }
        }
        None
    }

    /// Puts `text` in place of the mark, or of the whole input if it has none.
    fn write(&mut self, slots: &[Slot], mark: &str, text: Option<&str>) -> Result<()> {
        if text.is_some() && slots.is_empty() {
            let hint = format!("write {mark} in the graph, where it is to go");
            return Err(unsupported_option("that text", "the graph").hint(hint));
        }
        for (id, name) in slots {
            if let Some(Value::String(input)) = self.0.get_mut(id).and_then(|node| node.inputs.get_mut(name)) {
                *input = match text {
                    Some(text) if !input.contains(mark) => text.to_owned(),
                    _ => input.replace(mark, text.unwrap_or_default()),
                };
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(graph: &Value, request: &ImageRequest) -> Result<Value> {
        let mut graph = Graph::parse(&graph.to_string()).unwrap();
        graph.fill(request, None).map(|()| json!(graph))
    }

    fn texts(prompt: Option<&str>, negative: Option<&str>) -> ImageRequest {
        ImageRequest { prompt: prompt.map(Into::into), negative: negative.map(Into::into), ..ImageRequest::default() }
    }

    fn flux(text: &str) -> Value {
        json!({
            "1": {"class_type": "CLIPTextEncode", "inputs": {"text": text}, "_meta": {"title": "Prompt"}},
            "2": {"class_type": "FluxGuidance", "inputs": {"conditioning": ["1", 0]}},
            "3": {"class_type": "ConditioningZeroOut", "inputs": {"conditioning": ["1", 0]}},
            "4": {"class_type": "KSampler", "inputs": {"positive": ["2", 0], "negative": ["3", 0], "steps": ["9", 0]}},
        })
    }

    #[test]
    fn the_prompt_replaces_the_text_or_its_mark_and_nothing_else() {
        for (text, prompt, expected) in [
            ("a cat", Some("a \"dog\""), "a \"dog\""),
            ("a cat", None, "a cat"),
            ("ink, {prompt}", Some("a {negative} dog"), "ink, a {negative} dog"),
            ("ink, {prompt}", None, "ink, "),
        ] {
            assert_eq!(filled(&flux(text), &texts(prompt, None)).unwrap(), flux(expected));
        }
        assert_eq!(filled(&json!({"prompt": flux("a")}), &texts(Some("b"), None)).unwrap(), flux("b"));
    }

    #[test]
    fn a_value_without_a_place_is_refused() {
        for request in [
            texts(None, Some("blur")),
            ImageRequest { steps: Some(4), ..ImageRequest::default() },
            ImageRequest { size: Some((64, 64)), ..ImageRequest::default() },
            ImageRequest { seed: Some(1), ..ImageRequest::default() },
            ImageRequest { count: 2, ..ImageRequest::default() },
        ] {
            assert!(filled(&flux("a"), &request).unwrap_err().message.contains("no place"), "{request:?}");
        }
        let circle = json!({"1": {"class_type": "X", "inputs": {"positive": ["1", 0]}}});
        assert!(filled(&circle, &texts(Some("a"), None)).unwrap_err().hint.unwrap().contains("{prompt}"));
    }

    #[test]
    fn other_files_are_refused() {
        for text in ["", "{", "{}", "[]", "7", r#"{"1": {"inputs": {}}}"#] {
            assert!(Graph::parse(text).is_err(), "{text}");
        }
    }
}
