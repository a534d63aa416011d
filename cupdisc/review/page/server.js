// Talking to `cupdisc review`.

async function request(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

/** An error with no `status` means that the server did not answer. */
export async function call(name, argument = null) {
  return (await request(name, { method: "POST", body: JSON.stringify(argument) })).json();
}

export const source = {
  cards: (photos) => call("cards", photos.map((photo) => photo.id)),
  column: async (name) => new Map(Object.entries(await call("column", name))),
  previewUrl: ({ id }, card) => `preview?${new URLSearchParams({ id, at: card.square })}`,
  picture: async ({ id }) =>
    createImageBitmap(await (await request(`photo?${new URLSearchParams({ id })}`)).blob()),
};
