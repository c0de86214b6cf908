// The entry point of the self-contained file, whose channels lie in the page as JSON.

import { chooseChannel, startViewer } from "./viewer.js";

const blocks = [...document.querySelectorAll("script[data-channel]")];
const showChannel = startViewer();
if (blocks.length) {
  chooseChannel(
    blocks.map(({ dataset }) => ({ name: dataset.channel, messages: Number(dataset.messages) })),
    (number) => {
      document.querySelector("#name").textContent = blocks[number].dataset.channel;
      showChannel(JSON.parse(blocks[number].textContent));
    },
  );
}
document.body.classList.add("ready");
