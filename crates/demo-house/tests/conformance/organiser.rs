//! Calendars, to-do lists and forecasts.

use serde_json::{Value, json};

use crate::client::{Site, assert_includes, call, on_each_house, rows};

const FAMILY: &str = "calendar.family";

fn events(site: &Site, from: &str, to: &str) -> Value {
    site.get(&format!("/api/calendars/{FAMILY}?start={from}&end={to}")).1
}

#[test]
fn a_series_keeps_its_wall_time_across_a_clock_change() {
    on_each_house(|site| {
        let mut socket = site.user();
        let rrule = "FREQ=WEEKLY;BYDAY=MO,FR;COUNT=4";
        let event = json!({"summary": "Swim", "dtstart": "2020-03-27T08:00:00", "dtend": "2020-03-27T09:00:00", "rrule": rrule});
        socket.result("calendar/event/create", json!({"entity_id": FAMILY, "event": event}));
        let series = || events(site, "2020-03-01", "2020-05-01");
        let starting = |times: &[&str]| times.iter().map(|time| json!({"start": {"dateTime": time}})).collect();
        let times = [
            "2020-03-27T08:00:00+01:00",
            "2020-03-30T08:00:00+02:00",
            "2020-04-03T08:00:00+02:00",
            "2020-04-06T08:00:00+02:00",
        ];
        let all = series();
        assert_includes(&all, starting(&times));

        let mut request = json!({"entity_id": FAMILY, "uid": all[0]["uid"], "recurrence_id": all[1]["recurrence_id"]});
        socket.result("calendar/event/delete", request.clone());
        assert_includes(&series(), starting(&[times[0], times[2], times[3]]));
        (request["recurrence_id"], request["recurrence_range"]) =
            (all[2]["recurrence_id"].clone(), json!("THISANDFUTURE"));
        socket.result("calendar/event/delete", request);
        assert_includes(&series(), starting(&times[..1]));
        socket.result("calendar/event/delete", json!({"entity_id": FAMILY, "uid": all[0]["uid"]}));
        assert_eq!(series(), json!([]));
    });
}

#[test]
fn an_all_day_event_ends_on_the_next_day() {
    on_each_house(|site| {
        let mut socket = site.user();
        let fair = |end| json!({"entity_id": FAMILY, "summary": "Fair", "start_date": "2021-06-01", "end_date": end});
        assert_eq!(
            socket.error_code("call_service", call("calendar.create_event", fair("2021-06-01"))),
            "invalid_format"
        );
        socket.call("calendar.create_event", fair("2021-06-03"));
        let found = events(site, "2021-06-02", "2021-06-09");
        assert_includes(
            &found,
            json!([{"start": {"date": "2021-06-01"}, "end": {"date": "2021-06-03"}, "rrule": null}]),
        );
        assert_eq!(events(site, "2021-06-03", "2021-06-09"), json!([]));
        let range = json!({"entity_id": FAMILY, "start_date_time": "2021-06-01 12:00:00", "duration": {"hours": 1}});
        assert_includes(
            &socket.response("calendar.get_events", range)[FAMILY],
            json!({"events": [{"start": "2021-06-01"}]}),
        );
        socket.result("calendar/event/delete", json!({"entity_id": FAMILY, "uid": found[0]["uid"]}));
    });
}

#[test]
fn calendars_are_listed_and_bad_ranges_get_an_empty_refusal() {
    on_each_house(|site| {
        assert!(rows(&site.get("/api/calendars").1).contains(&json!({"name": "Family", "entity_id": FAMILY})));
        let all = events(site, "2025-01-01", "2099-01-01");
        let count = |summary: &str| rows(&all).iter().filter(|event| event["summary"] == summary).count();
        assert_eq!(["Standup", "Dentist", "Bin Day"].map(count), [10, 1, 1]);
        for query in [
            "calendar.nope?start=2021-01-01&end=2021-01-02",
            "calendar.family",
            "calendar.family?start=2021-01-02&end=2021-01-01",
        ] {
            assert_eq!(site.get(&format!("/api/calendars/{query}")), (400, json!("")), "{query}");
        }
    });
}

#[test]
fn items_are_added_completed_and_removed() {
    on_each_house(|site| {
        let (mut socket, id) = (site.user(), "todo.shopping");
        let open = || site.entity(id)["state"].as_str().unwrap().parse::<u32>().unwrap();
        let before = open();
        socket.call("todo.add_item", json!({"entity_id": id, "item": "Quince"}));
        assert_eq!(open(), before + 1);
        socket.call("todo.update_item", json!({"entity_id": id, "item": "Quince", "status": "completed"}));
        let done = socket.response("todo.get_items", json!({"entity_id": id, "status": ["completed"]}));
        assert!(rows(&done[id]["items"]).iter().any(|item| item["summary"] == "Quince"));
        let removal = call("todo.remove_item", json!({"entity_id": id, "item": "Quince"}));
        socket.result("call_service", removal.clone());
        assert_eq!(socket.error_code("call_service", removal), "service_validation_error");
    });
}

#[test]
fn responses_are_keyed_by_entity() {
    on_each_house(|site| {
        let (path, id) = ("/api/services/weather/get_forecasts?return_response", "weather.demo_weather_south");
        let (_, reply) = site.post(path, json!({"entity_id": id, "type": "daily"}));
        assert!(reply["service_response"][id]["forecast"][0]["temperature"].is_number(), "{reply}");
        assert_eq!(site.post(path, json!({"entity_id": "weather.nope", "type": "daily"})).0, 500);
    });
}
