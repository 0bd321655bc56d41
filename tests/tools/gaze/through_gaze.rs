use serde_json::{Value, json};

use super::{image, png, saved};
use crate::support::Home;
use crate::support::stand_in::{Reply, StandIn};

const KEY: &str = "key-s3cret";
const PRESETS: &str = "GET /api/v1/presets";

fn gaze() -> (Home, StandIn) {
    let (mut home, gaze) = (Home::for_lab(), StandIn::start());
    home.set("GAZE_URL", gaze.url()).set("GAZE_API_KEY", KEY);
    (home, gaze)
}

fn with_presets() -> (Home, StandIn) {
    let (home, gaze) = gaze();
    let preset = |slug, name| json!({"preset_id": slug, "slug": slug, "name": name, "has_cover": false});
    let all = [preset("aria_day", "Aria by Day"), preset("aria_night", "Aria by Night"), preset("ink/2", "Ink")];
    gaze.on(PRESETS, json!({"presets": all}));
    (home, gaze)
}

fn queued(ids: &[&str]) -> Reply {
    Reply::new(202, json!({"jobs": Value::from_iter(ids.iter().map(|id| json!({"job_id": id, "status": "queued"})))}))
}

fn done(source: &str) -> Value {
    json!({"status": "done", "result": {"image_url": source}})
}

#[test]
fn every_image_of_an_order_is_waited_for_and_saved() {
    let (home, gaze) = with_presets();
    gaze.on("POST /api/v1/generate/ink%2F2", queued(&["a", "b"]));
    gaze.on("GET /api/v1/job/a", json!({"status": "processing"})).on("GET /api/v1/job/a", done("/static/a.png"));
    gaze.on("GET /api/v1/job/b", done(&format!("{}/static/b.png", gaze.url())));
    gaze.on("GET /static/a.png", image("a")).on("GET /static/b.png", image("b"));
    let ran = home.ok(
        "gaze-ctl generate --preset ink --positive '\"a\" cat' --negative blur -n 2 --seed 7 --width 64 --height 32",
    );
    assert_eq!((saved(&ran), ran.stderr.as_str()), (vec![png("a"), png("b")], ""));
    let sent = json!({"count": 2, "extra_positive": "\"a\" cat", "extra_negative": "blur", "seed": 7, "width": 64, "height": 32});
    assert_eq!(gaze.requests("POST *").iter().map(|request| request.json()).collect::<Vec<_>>(), [sent]);
    assert!(gaze.requests("*").iter().all(|request| request.header("x-api-key") == Some(KEY)));
    assert_eq!(home.ok("gaze-ctl status a b").column(2), ran.column(0), "an image is saved once");
}

#[test]
fn the_characters_preset_is_the_default() {
    let (home, gaze) = with_presets();
    home.run("gaze-ctl generate").exits(2).says("--preset");
    home.run("gaze-ctl generate --preset aria").exits(5).says("aria_day, aria_night");
    home.run("gaze-ctl generate --character default").exits(5).says("gaze_presets");
    for bad in ["--width 64", "--count 21", "--steps 4"] {
        home.run(&format!("gaze-ctl generate --preset ink {bad}")).exits(2);
    }
    gaze.on("POST /api/v1/generate/aria_night", queued(&["j 1"]));
    for presets in [json!(["aria_night", "ink/2"]), json!([{"preset": "aria_night", "trigger": "selfie"}])] {
        home.write("homeai-data/characters/default.json", &json!({"gaze_presets": presets}).to_string());
        assert_eq!(home.ok("gaze-ctl presets").column(2), ["", "default", ""]);
        assert_eq!(home.ok("gaze-ctl generate --no-wait").says("gaze-ctl status --wait 'j 1'").stdout, "j 1\n");
    }
}

#[test]
fn a_reply_that_is_not_understood_is_shown_and_waited_on_only_until_the_deadline() {
    let (home, gaze) = with_presets();
    gaze.on("POST *", queued(&["a"])).on("GET /api/v1/job/a", json!({"phase": 3, "key": KEY}));
    let ran = home.run("gaze-ctl generate -p ink --timeout 0.1 --json").exits(7).says("gaze-ctl status --wait a");
    assert_eq!(ran.json()[0]["reply"], json!({"phase": 3, "key": "[redacted]"}));
    assert_eq!(home.ok("gaze-ctl status a").stdout, "a\trunning\t\n");
    assert_eq!(gaze.requests("POST *").len(), 1);
}

#[test]
fn a_job_that_fails_or_is_forgotten_is_no_success() {
    let (home, gaze) = with_presets();
    gaze.on("POST *", queued(&["failed", "good"])).on("POST *", queued(&["pruned"]));
    gaze.on("GET /api/v1/job/failed", json!({"status": "failed", "error": format!("no memory for {KEY}")}));
    gaze.on("GET /api/v1/job/good", done("/good")).on("GET /good", image("good"));
    gaze.on("GET /api/v1/job/pruned", Reply::new(404, json!({"error": "Job not found"})));
    gaze.on("GET /api/v1/job/bare", json!({"status": "done"}));
    gaze.on("GET /api/v1/job/page", done("/page")).on("GET /page", Reply::new(200, "<html>log in</html>"));
    assert_eq!(
        saved(&home.run("gaze-ctl generate -p ink -n 2").exits(1).says("no memory for [redacted]")),
        [png("good")]
    );
    home.run("gaze-ctl generate -p ink").exits(7).says("does not know job pruned");
    home.run("gaze-ctl status pruned").exits(5);
    home.run("gaze-ctl status bare").exits(1).says("without an image");
    home.run("gaze-ctl status page").exits(1).says("not an image");
    assert_eq!(home.path("homeai-data/images").read_dir().unwrap().count(), 1);
}

#[test]
fn an_order_is_sent_once_whatever_comes_back() {
    let (home, gaze) = with_presets();
    let refusal = |status| Reply::new(status, json!({"error": format!("not with {KEY}")}));
    let replies = [(Reply::Cut, 7), (queued(&[]), 7), (Reply::new(504, ""), 7), (refusal(400), 2), (refusal(500), 1)];
    let replies = replies.into_iter().chain(Reply::senseless().into_iter().map(|reply| (reply, 7)));
    for (before, (reply, code)) in replies.enumerate() {
        gaze.on("POST *", reply);
        assert!(!home.run("gaze-ctl generate -p ink").exits(code).stderr.contains(KEY));
        assert_eq!(gaze.requests("POST *").len(), before + 1);
    }
}

#[test]
fn the_key_goes_to_no_other_host() {
    let ((home, gaze), other) = (gaze(), StandIn::start());
    let moved = Reply::new(302, "").header("location", other.url());
    gaze.on(PRESETS, moved.clone()).on("GET /api/v1/job/a", done("/a")).on("GET /a", moved);
    gaze.on("GET /api/v1/job/b", done(&format!("{}/b.png", other.url())));
    home.run("gaze-ctl presets").exits(6).says("redirects");
    home.run("gaze-ctl status a").exits(6).says("redirects");
    home.run("gaze-ctl status b").exits(1).says("outside GAZE's address");
    assert!(other.requests("*").is_empty());
}

#[test]
fn a_refused_key_and_senseless_replies_are_explained() {
    let (home, gaze) = gaze();
    gaze.on(PRESETS, json!({"presets": []}));
    home.run("homeai doctor").prints("ok\timages\tGAZE at");
    for status in [401, 403] {
        gaze.on(PRESETS, Reply::new(status, json!({"error": "Invalid API key"})));
        home.run("gaze-ctl status").exits(6).says("refuses the API key").says("GAZE_API_KEY");
    }
    for reply in Reply::senseless() {
        gaze.on(PRESETS, reply);
        home.run("gaze-ctl presets").exits(6).says("does not answer like GAZE");
    }
    gaze.on(PRESETS, Reply::Http(200, String::new(), vec![b' '; net::REPLY_LIMIT + 1]));
    home.run("gaze-ctl presets").exits(6).says("its reply is over");
}

/// The answer comes within the usual timeout, so only the time-out can keep it from being read.
#[test]
fn a_server_that_hangs_does_not_stretch_the_timeout() {
    let (home, gaze) = gaze();
    gaze.on_each("GET /api/v1/job/a", |_| {
        std::thread::sleep(net::DEFAULT_TIMEOUT - std::time::Duration::from_secs(1));
        json!({"status": "failed"}).into()
    });
    home.run("gaze-ctl status a --wait --timeout 0.1").exits(6).says("did not answer in time");
}
