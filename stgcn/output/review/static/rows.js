// From segments to the rows of the table. A row names an id of the tracker's, and a time in which that id is seen.
"use strict";

/** The segment's time, shared out among its lane's ids as { person, start, end }. Its own id chooses first. */
function sharesOf(segment, lane) {
  const isOwn = (person) => person.id === segment.person;
  const people = [...lane.people.filter(isOwn), ...lane.people.filter((person) => !isOwn(person))];
  const shares = [];
  let free = [{ start: segment.start, end: segment.end }];
  for (const person of people) {
    const visits = free.flatMap(({ start, end }) => person.visitsDuring(start, end));
    for (const { start, end } of visits) {
      const isSliver = !isOwn(person) && end - start < SHORTEST / 2;
      if (!isSliver && person.isSeen(start, end)) shares.push({ person: person.id, start, end });
      free = free.flatMap((stretch) => without(stretch, start, end));
    }
  }
  return shares.sort(byTime);
}

function without(stretch, start, end) {
  const before = { start: stretch.start, end: Math.min(stretch.end, start) };
  const after = { start: Math.max(stretch.start, end), end: stretch.end };
  return [before, after].filter((part) => part.end > part.start);
}

/** Without the video's path. There are none for a segment in which nobody is seen, unless it is a row as given. */
function rowsOf(segment, lane) {
  const described = { label: segment.label, split: segment.split, subject: segment.subject };
  let shares = sharesOf(segment, lane);
  const isOwn = shares.every((share) => share.person === segment.person);
  if (isOwn && segment.given) return [{ ...segment.given, ...described }];
  if (shares.length && lane.people.length === 1) {
    shares = [{ person: segment.person, start: segment.start, end: segment.end }];
  }
  return shares.map((share) => {
    const person = lane.people.find(({ id }) => id === share.person);
    return { ...share, ...person.placeDuring(share.start, share.end), ...described };
  });
}
