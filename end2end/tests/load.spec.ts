// Rendering on the server can hang, or leave parts out, when several of them wait for data at once.

import { expect, test } from "../support/fixtures.ts";
import { OWNER } from "../support/muster.ts";
import { addTasks } from "../support/rows.ts";

test("300 page requests, 20 at a time, all complete", async ({ api, model, shop, request }) => {
  const [task] = await addTasks({ api, model, shop }, 1);
  await request.post(`${api.origin}/login`, { form: OWNER });
  const paths = ["/", "/w/shop", "/approvals", "/spend", `/tasks/${String(task)}`];

  const outline = async (path: string) => {
    const response = await request.get(api.origin + path);
    const landmarks = (await response.text()).match(/<title>[^<]*|<\/(nav|h1|h2|article|main|html)>/g);
    return `${path} ${response.status()} ${String(landmarks)}`;
  };
  const whole = new Set<string>();
  for (const path of paths) whole.add(await outline(path));
  for (const page of whole) expect(page).toMatch(/ 200 <title>.+ · Muster.*<\/nav>.*<\/h1>.*<\/html>$/);

  const queue = Array.from({ length: 60 }, () => paths).flat();
  const outlines: string[] = [];
  const drain = async () => {
    for (let path = queue.pop(); path; path = queue.pop()) outlines.push(await outline(path));
  };
  await Promise.all(Array.from({ length: 20 }, drain));
  expect(outlines).toHaveLength(300);
  expect(new Set(outlines)).toEqual(whole);
});
