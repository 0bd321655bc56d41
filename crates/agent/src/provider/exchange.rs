//! One request to a model: its stream, its deadline, and trying again.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use kit::secret::REDACTED;
use kit::{Error, Kind, Result};
use net::{Client, Response};
use serde_json::Value;

use super::model::{Model, Reply, Request, parsed, text_of};
use super::reasoning::ReasoningFilter;
use crate::Listener;

/// How long to wait before each further try, unless the provider says.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
/// A person is waiting, so a longer pause that a provider asks for is an error.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
/// How often a wait looks whether it is still wanted.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const LARGEST_REPLY: u64 = 16 << 20;
const LONGEST_MESSAGE: usize = 500;

/// The listener and the deadline of a request.
pub(crate) struct Progress<'a> {
    pub listener: &'a mut dyn Listener,
    pub deadline: Instant,
}

/// A try that has failed.
struct FailedAttempt {
    error: Error,
    /// How long to wait before a retry. It is `None` if a retry cannot help.
    pause: Option<Duration>,
}

/// What the thread that reads a reply passes on.
enum News {
    Event(Value),
    Refusal(Response),
    Unsent(Error),
    Broken(io::Error),
}

impl Progress<'_> {
    /// Whether to go on waiting.
    fn is_wanted(&mut self) -> Result<bool> {
        if Instant::now() < self.deadline {
            return Ok(!self.listener.wants_to_stop());
        }
        Err(Kind::Unreachable.error("the model did not answer in time").hint("raise `timeout` under [agent]"))
    }
}

impl Model {
    /// The model's whole answer; `None` if the listener has asked to stop.
    pub fn ask(&self, request: Request, progress: &mut Progress) -> Result<Option<Reply>> {
        let (body, mut pauses) = (Arc::new(self.format.body(request)), PAUSES.into_iter());
        loop {
            let FailedAttempt { error, pause } = match self.attempt(body.clone(), progress) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let pause = pause.zip(pauses.next()).map(|(asked, usual)| asked.max(usual));
            let Some(pause) = pause.filter(|pause| self.is_repeatable && *pause <= LONGEST_PAUSE) else {
                let key = self.key.as_ref().map(|key| key.expose()).filter(|key| !key.is_empty());
                return Err(Error {
                    message: key.map_or(error.to_string(), |key| error.message.replace(key, REDACTED)),
                    ..error
                });
            };
            let until = Instant::now() + pause;
            while Instant::now() < until {
                if !progress.is_wanted()? {
                    return Ok(None);
                }
                std::thread::sleep(POLL_INTERVAL);
            }
        }
    }

    fn attempt(&self, body: Arc<Value>, progress: &mut Progress) -> Result<Option<Reply>, FailedAttempt> {
        // A read cannot be interrupted, so it runs on a thread, which disconnects once its receiver is dropped.
        let (sender, news) = mpsc::sync_channel(64);
        let (client, path) = (self.client.clone(), self.format.path());
        std::thread::spawn(move || read(&client, path, &body, &sender));

        let (mut reply, mut is_shown) = (Reply::default(), false);
        let mut filter = ReasoningFilter::default();
        let failure = loop {
            if !progress.is_wanted().map_err(|error| FailedAttempt { error, pause: None })? {
                return Ok(None);
            }
            match news.recv_timeout(POLL_INTERVAL) {
                Ok(News::Event(event)) if !event.is_object() => break self.garbled(),
                Ok(News::Event(event)) if !event["error"].is_null() => break self.refused(200, &event, None),
                Ok(News::Event(event)) if !event["response"]["error"].is_null() => {
                    break self.refused(200, &event["response"], None);
                }
                Ok(News::Event(event)) => {
                    let known = reply.text.len();
                    self.format.absorb(event, &mut reply);
                    let piece = filter.push(&reply.text[known..]);
                    is_shown |= !piece.is_empty() && progress.listener.text(&piece);
                }
                Ok(News::Refusal(head)) => {
                    break self.refused(head.status, &head.json().unwrap_or_default(), asked_pause(&head));
                }
                Ok(News::Broken(_)) | Err(RecvTimeoutError::Disconnected) if reply.ending.is_some() => {
                    reply.calls.iter_mut().for_each(|call| call.arguments = parsed(call.arguments.take()));
                    let (text, rest) = filter.finish();
                    if !rest.is_empty() {
                        progress.listener.text(&rest);
                    }
                    return Ok(Some(Reply { text, ..reply }));
                }
                Ok(News::Unsent(error)) if error.kind != Kind::Unconfirmed => {
                    break FailedAttempt { error, pause: None };
                }
                Ok(News::Unsent(error)) => break self.cut(error),
                Ok(News::Broken(error)) if error.kind() == io::ErrorKind::InvalidData => break self.garbled(),
                Ok(News::Broken(error)) => break self.cut(self.client.endpoint().lost(&error)),
                Err(RecvTimeoutError::Disconnected) => {
                    break self.cut(self.client.endpoint().unreachable("its answer broke off"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        Err(FailedAttempt { pause: failure.pause.filter(|_| !is_shown), ..failure })
    }

    fn cut(&self, error: Error) -> FailedAttempt {
        let error = if self.is_repeatable {
            Error { kind: Kind::Unreachable, ..error }.hint("ask again")
        } else {
            Error { kind: Kind::Unconfirmed, ..error }.hint("the turn may go on there: check before asking again")
        };
        FailedAttempt { error, pause: Some(Duration::ZERO) }
    }

    fn garbled(&self) -> FailedAttempt {
        let error = self.client.endpoint().unreachable("its reply is not a model's").hint("check its address");
        FailedAttempt { error, pause: None }
    }

    /// An error that comes in the middle of a stream has the status 200.
    fn refused(&self, status: u16, body: &Value, pause: Option<Duration>) -> FailedAttempt {
        let (endpoint, error) = (self.client.endpoint(), &body["error"]);
        let said = error.as_str().unwrap_or(text_of(&error["message"]));
        let said: String = kit::text::printable(said).chars().take(LONGEST_MESSAGE).collect();
        let is_spent = [&error["type"], &error["code"]].iter().any(|kind| *kind == "insufficient_quota");
        let may_pass = matches!(status, 200 | 408 | 409 | 429 | 500..) && !is_spent;
        let answered = match status {
            200 => format!("{} failed: {said}", endpoint.name),
            _ => format!("{} answered HTTP {status}: {said}", endpoint.name).trim_end_matches([':', ' ']).into(),
        };
        let error = match status {
            401 | 403 => Kind::Unreachable.error(answered).hint(&self.key_hint),
            _ if may_pass => Kind::Unreachable.error(answered).hint("try again later"),
            // Ollama, which takes no key, answers so when a model lacks something that the request needs.
            400 if self.key.is_none() => {
                Kind::Usage.error(answered).hint("set `local` under [models] to a model that can call tools")
            }
            400 | 413 => Kind::Failed.error(answered).hint("if the request is too long, begin a new conversation"),
            _ => Kind::Failed.error(answered),
        };
        FailedAttempt { error, pause: may_pass.then(|| pause.unwrap_or_default()) }
    }
}

fn asked_pause(head: &Response) -> Option<Duration> {
    let number = |name| head.header(name)?.trim().parse::<f64>().ok();
    Duration::try_from_secs_f64(number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after"))?).ok()
}

/// Sends the request, and passes on what comes for as long as that is taken.
fn read(client: &Client, path: &str, body: &Value, sender: &SyncSender<News>) {
    let news: Box<dyn Iterator<Item = News>> = match client.stream(path, body) {
        Err(error) => Box::new([News::Unsent(error)].into_iter()),
        Ok((mut head, reader)) if head.status != 200 => {
            // The status says enough if the body does not come.
            let _ = reader.take(LARGEST_REPLY).read_to_end(&mut head.body);
            Box::new([News::Refusal(head)].into_iter())
        }
        Ok((head, reader)) => {
            let is_sse = head.header("content-type").is_some_and(|kind| kind.contains("event-stream"));
            let events = events(BufReader::new(reader.take(LARGEST_REPLY)), is_sse);
            Box::new(events.map(|event| event.map_or_else(News::Broken, News::Event)))
        }
    };
    for one in news {
        if sender.send(one).is_err() {
            break;
        }
    }
}

/// The JSON values of a body: the data of server-sent events, or else one after the other.
fn events(body: impl BufRead + 'static, is_sse: bool) -> Box<dyn Iterator<Item = io::Result<Value>>> {
    if !is_sse {
        return Box::new(serde_json::Deserializer::from_reader(body).into_iter().map(|event| Ok(event?)));
    }
    let data = |line: io::Result<String>| match line {
        Ok(line) => {
            let data = line.strip_prefix("data:").map(str::trim).filter(|data| *data != "[DONE]")?;
            Some(serde_json::from_str(data).map_err(Into::into))
        }
        Err(error) => Some(Err(error)),
    };
    Box::new(body.lines().filter_map(data))
}
