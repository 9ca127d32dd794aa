"""What a click in each picture asks of the graph, in a real browser."""

import numpy as np
import pytest
from support.browser import browser_page, free_port, place_of
from support.expectations import repeating
from support.gazes import FRAME, START, toward

from gazegraph.corneal.unwarp import perspective
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.attention import Attention
from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.calibration import CalibrationPoint, CalibrationPoints
from gazegraph.messages.camera import CameraInfo, RegionOfInterest
from gazegraph.messages.cornea import CorneaFaces
from gazegraph.messages.cues import Cues, FollowedEye, RoomLight
from gazegraph.messages.face import EyeCamera, EyeCrop, EyeImage
from gazegraph.messages.images import compress, from_array
from gazegraph.messages.limbus import Limbus
from gazegraph.messages.people import People, Person
from gazegraph.messages.study import Settings
from gazegraph.stages.monitor import Monitor, MonitorParameters
from gazegraph.views.monitor.access import HOST, address

HEADER = Header(START + 123, FRAME)
VIEW = perspective(toward(10), 256)


def showing_pictures(pipeline):
    grey = np.full((256, 256), 90, np.uint8)
    info = CameraInfo(HEADER, binning_x=2, binning_y=2, roi=RegionOfInterest(600, 400, 512, 512))
    crop = EyeCrop(EyeCamera(Side.RIGHT, info), compress(HEADER, grey))
    people = [Person(1, Status.VALID), Person(2, Status.VALID)]
    attentions = [
        Attention(HEADER, Status.VALID, "camera", 1, eye_contact=True, person=1),
        Attention(HEADER, Status.UNSURE, person=2),
    ]
    light = RoomLight(toward(20, -30), True, 1)
    cues = Cues(HEADER, ["lights"], np.ones(1), FollowedEye.LEFT, [light], advice="add a lamp")

    def publish():
        pipeline.send(topics.WIDE_COLOR, from_array(HEADER, np.zeros((720, 1280), np.uint8)))
        pipeline.send(topics.EYE_IMAGE, EyeImage(HEADER, Status.VALID, [crop]))
        pipeline.send(topics.EYE_LIMBUS, Limbus(HEADER, Status.LOST))
        pipeline.send(topics.PEOPLE, People(HEADER, Status.VALID, CameraInfo(HEADER), 1, people))
        for state in attentions:
            pipeline.send(topics.PEOPLE_ATTENTION, state)
        pipeline.send(topics.CUES, cues)
        pipeline.send(topics.CORNEA_FACES, CorneaFaces(HEADER, Status.VALID, [], VIEW))
        pipeline.send(topics.CORNEA_VIEW, from_array(HEADER, grey))

    return repeating(publish, 0.1)


def test_clicks_reach_the_graph_in_its_own_coordinates():
    port, asked = free_port(), {}
    monitor = Monitor(MonitorParameters(port))

    def call(name, service, request):
        asked[name] = request
        return service.response(message=f"{name} was called")

    monitor.call = call
    pipeline = Pipeline([monitor])
    changes = pipeline.collect(topics.TARGETS)
    with pipeline, showing_pictures(pipeline), browser_page(f"http://{HOST}:{port}/") as page:
        offers = {
            "finder": ([], ["select_subject"]),
            "toy": ([topics.PROFILE.name], ["add_point", "solve", "save_room"]),
        }
        for node, offer in offers.items():
            monitor.latest.roster.keep_settings(Settings(HEADER, node, node, "", "", *offer))
        looks = CalibrationPoints(HEADER, "", [CalibrationPoint("1"), CalibrationPoint("2")])
        monitor.latest.keep(topics.POINTS, looks)
        page.shows("#offline", "Open the full address")
        page.goto(address(port))
        room, frozen = page.locator("[data-picture=room] canvas"), page.locator("#frozen canvas")
        page.wait_for_selector("[data-picture=room] canvas[width]")
        page.wait_for_selector("[data-picture=right_eye] canvas[width]")
        page.wait_for_selector("[data-picture=own_view] canvas[width]")
        page.shows(".person.subject", "cameraEye contact")
        page.shows(".person:not(.subject)", "cannot tell")
        for text in ("left eye", "lights100 %", "● 20° right, 30° up", "Add a lamp"):
            page.shows("#cues", text)
        page.mouse.click(*place_of(room, 106, 180))
        page.shows("#toast", "select_subject was called")

        page.click("#other-points button:has-text('look 2')")
        page.click("[data-picture=right_eye] canvas")
        frozen.wait_for()
        page.mouse.click(*place_of(frozen, 100, 50))
        page.shows("#toast", "solve was called")

        page.click("[data-picture=own_view] canvas")
        page.fill("#region-name", "mother")
        page.mouse.move(*place_of(frozen, 60, 100))
        page.mouse.down()
        page.mouse.move(*place_of(frozen, 80, 100))
        with page.expect_response("**/mark_region"):
            page.mouse.up()

    subject, point = asked["finder/select_subject"], asked["toy/add_point"]
    assert (subject.x, subject.y) == pytest.approx((0.25, 0.75), abs=0.01)
    assert (point.start, point.end, point.side) == (HEADER.stamp, HEADER.stamp, Side.RIGHT)
    assert (point.reflection_u, point.reflection_v) == pytest.approx((800.5, 500.5), abs=1)
    (region,) = changes[0].targets
    assert (region.name, region.for_session, point.id) == ("mother", True, "2")
    assert VIEW.pixels(np.array(region.direction)) == pytest.approx((60, 100), abs=0.5)
    assert 0.05 < region.angular_radius < 0.3
