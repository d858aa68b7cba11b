"""The places that gift can name as a setting, and what a picture may show instead."""

# Each label, and the ways to end "a photo of a person". A place with more of them weighs more, as commoner ones should.
PLACES: dict[str, list[str]] = {
    "a living room": ["in a living room", "on a sofa in a living room", "in an apartment with bookshelves and lamps"],
    "a kitchen": ["in a kitchen", "in a kitchen with cupboards and a fridge", "at a kitchen counter"],
    "a bedroom": ["in a bedroom"],
    "a bathroom": ["in a bathroom", "in a bathroom with a sink and a bathtub"],
    "a hallway or lobby": ["in a hallway", "in a corridor with doors", "in a lobby"],
    "an office": ["in an office", "at a desk in an office", "in a meeting room"],
    "a classroom": ["in a classroom", "in a classroom with students at desks"],
    "a library": ["in a library", "in a public library"],
    "a laboratory": ["in a laboratory", "in a laboratory with scientific equipment"],
    "a workshop": ["in a workshop", "in a garage with tools"],
    "a hospital": ["in a hospital", "in a hospital ward", "in a doctor's examination room"],
    "a shop": ["in a shop", "in a store with goods on shelves", "in a supermarket"],
    "a café, restaurant or bar": ["in a restaurant", "in a cafe with other customers", "in a cafeteria", "in a bar"],
    "a stage": ["on a stage", "giving a talk on a stage", "performing on a stage with a microphone"],
    "a television studio": ["in a news studio", "in a talk show studio", "on a television news programme"],
    "a formal hall": ["in a grand hall", "in a stately room with chandeliers"],
    "a courtroom": ["in a courtroom", "in a courtroom with a judge"],
    "a gym": ["in a gym", "in a gym with exercise equipment"],
    "a sports ground": ["in a stadium", "on a sports field"],
    "the inside of a car": ["in a car", "in the seat of a car"],
    "the inside of a bus, train or plane": ["on a bus", "on a train", "in an airplane cabin"],
    "a station or airport": ["in an airport", "on a station platform"],
    "a street": ["on a street", "on a city sidewalk"],
    "a park or garden": ["in a park", "in a garden with trees and bushes"],
    "the countryside": ["in a field", "in a forest"],
    "a beach": ["on a beach", "by the sea"],
    "a boat": ["on a boat", "on the deck of a ship"],
}
# These take their share of the probability, and are never claimed.
NO_PLACE = [
    "a close-up of a face",
    "a person against a plain backdrop",
    "a person in front of a wall",
    "a person against a blurred background",
    "a slide with text",
    "a title card",
    "a cartoon",
    "a blank screen",
    "an abstract pattern",
    "a close-up of an object",
    "a test pattern",
    # Any meal looks like these, wherever it is eaten.
    "a person in a dining room",
    "a person at a dining table at home",
]
