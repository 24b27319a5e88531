import { diff, mail, patchBody } from './mail.ts';

export const ADA = 'Ada Lovelace <ada@example.org>';
export const BO = 'Bo Berg <bo@example.org>';

/** A revision of the series NAME, sent on the day of its version. Patch N sets the line `lines[N - 1]` in its own file. */
export function revision(name, version, lines, { total = lines.length, time = '10:00', tag = '' } = {}) {
  const id = (at) => `${name}-v${version}${tag}-${at}@example.org`;
  const part = (at, title, body) =>
    mail({
      id: id(at),
      subject: `[PATCH v${version} ${at}/${total}] ${name}: ${title}`,
      date: `${version} Jan 2020 ${time}:0${at} +0000`,
      parents: at ? [id(0)] : [],
      body,
    });
  const patches = lines.flatMap((line, at) =>
    line === null
      ? []
      : part(
          at + 1,
          `rework part ${at + 1}`,
          patchBody(diff(`src/${name}-${at + 1}.c`, `int old_${name}_${at};`, line)),
        ),
  );
  return [
    part(0, 'rework the whole driver', `The driver is slow.\n\nchange-id: 20200101-${name}\n`),
    ...patches,
  ];
}

/** `parents` are Message-IDs without their domain, from the top of the thread down. */
export function reply(id, parents, body, from = BO) {
  return mail({
    id: `${id}@example.org`,
    subject: 'Re: [PATCH] rework',
    date: `${/-v(\d+)/.exec(parents[0])?.[1]} Jan 2020 1${parents.length}:30:00 +0000`,
    parents: parents.map((parent) => `${parent}@example.org`),
    from,
    body,
  });
}

/** Of the three remarks on v1, v2 changes one, and one is answered. */
export function reviewedSeries(name) {
  const [first, second] = [1, 2].map((at) => [`${name}-v1-0`, `${name}-v1-${at}`]);
  return [
    ...revision(name, 1, ['int n;', 'int links;']),
    reply(`${name}-name`, first, 'Hi Ada,\n\n> +int n;\n\nName it <b>better</b>.\n'),
    reply(
      `${name}-sign`,
      second,
      '> Explain the change.\n\nThe commit message should say why.\n\n> +int links;\n\nWhy signed?\n',
    ),
    reply(`${name}-answer`, [...second, `${name}-sign`], '> Why signed?\n\nIt can be -1.\n', ADA),
    ...revision(name, 2, ['int num_ports;', 'int links;']),
  ];
}
