use super::*;

async fn clean_months(world: &mut World, now: &str) -> Vec<String> {
    world.at(now);
    world.standing().await.clean_months
}

#[tokio::test]
async fn a_month_counts_once_it_is_over_and_wholly_at_a2() {
    let mut world = World::with_atom_at(Level::A2).await;
    world.work_in(&["2026-02", "2026-03", "2026-04"], 1).await;
    assert_eq!(
        clean_months(&mut world, "2026-04-30T23:59:59Z").await,
        ["2026-02", "2026-03"]
    );
    assert_eq!(world.draw().await, None);
    assert_eq!(
        clean_months(&mut world, "2026-05-01T00:00:00Z").await,
        ["2026-02", "2026-03", "2026-04"]
    );
    assert_eq!(
        clean_months(&mut world, "2027-05-01T00:00:00Z").await,
        ["2026-02", "2026-03", "2026-04"]
    );
}

#[tokio::test]
async fn an_idle_month_is_not_clean() {
    let mut world = World::with_atom_at(Level::A2).await;
    world.work_in(&["2026-02", "2026-03"], 1).await;
    assert!(
        clean_months(&mut world, "2026-05-01T00:00:00Z")
            .await
            .is_empty()
    );
    assert!(
        world.standing().await.missing[0]
            .message
            .ends_with("2026-08-01")
    );
    world.work_in(&["2026-11", "2026-12", "2027-01"], 1).await;
    assert_eq!(
        clean_months(&mut world, "2027-02-01T00:00:00Z").await,
        ["2026-11", "2026-12", "2027-01"]
    );
}

#[tokio::test]
async fn a_correction_starts_the_months_and_the_audit_again() {
    let mut world = World::with_atom_at(Level::A2).await;
    world
        .work_in(&["2026-02", "2026-03", "2026-04", "2026-05"], 1)
        .await;
    world.audit_all().await;
    world.item("x", Action::Corrected).await;
    world
        .work_in(&["2026-05", "2026-06", "2026-07", "2026-08"], 1)
        .await;
    assert_eq!(
        clean_months(&mut world, "2026-09-01T00:00:00Z").await,
        ["2026-06", "2026-07", "2026-08"]
    );
    assert_eq!(world.needs().await, [Need::Audit, Need::Verdict]);
}

#[tokio::test]
async fn the_sample_is_a_tenth_rounded_up_whenever_it_is_drawn() {
    for (each, size) in [(1, 1), (7, 3), (10, 3)] {
        let mut samples = Vec::new();
        for (later, more) in [("2026-05", 0), ("2026-09", 5)] {
            let mut world = World::with_atom_at(Level::A2).await;
            world
                .work_in(&["2026-02", "2026-03", "2026-04"], each)
                .await;
            world.work_in(&[later], more).await;
            samples.extend([world.draw().await.unwrap(), world.draw().await.unwrap()]);
        }
        samples.dedup();
        assert_eq!(Vec::from_iter(samples.iter().map(Vec::len)), [size]);
    }
}

#[tokio::test]
async fn a_finding_stays_and_a_material_one_is_an_incident() {
    let mut world = World::with_atom_at(Level::A2).await;
    world
        .work_in(&["2026-02", "2026-03", "2026-04", "2026-05"], 1)
        .await;
    let item = world.draw().await.unwrap().remove(0);
    assert!(
        world
            .audit("another", AuditResult::Clean)
            .await
            .unwrap_err()
            .contains("not in the sample")
    );
    world.audit(&item, AuditResult::Minor).await.unwrap();
    assert!(
        world
            .audit(&item, AuditResult::Clean)
            .await
            .unwrap_err()
            .contains("minor finding")
    );
    world.draw().await;
    assert_eq!(world.needs().await, [Need::Verdict]);

    assert_eq!(
        world
            .audit(&item, AuditResult::Material)
            .await
            .unwrap()
            .level,
        Level::A1
    );
    assert_eq!(world.item(&item, Action::Incident).await.level, Level::A1);
}
