use crate::support::Home;

#[test]
fn the_weather_comes_with_its_forecast() {
    let home = Home::new();
    let report = home.ok("ha-ctl weather weather.demo_weather_south --json").json();
    assert_eq!((&report["condition"], &report["period"]), (&"sunny".into(), &"daily".into()));
    assert!(report["forecast"].as_array().unwrap().len() >= 5 && report["forecast"][0]["templow"].is_number());

    let rows = home.ok("ha-ctl weather south --hourly --limit 2").says("has no hourly forecast").prints("21.6 °C");
    assert_eq!((rows.column(0).len(), rows.column(0)[0]), (3, "now"));
    home.ok("ha-ctl weather");
    home.refused("ha-ctl weather light.porch", 2).says("is no weather");
}
