// Send chosen or dropped files one at a time. Only XMLHttpRequest reports an upload's progress.
const form = document.getElementById("upload");
const picker = form.querySelector("[type=file]");
let queue = Promise.resolve();

function put(file, url, bar) {
  return new Promise((resolve) => {
    const largest = Number(form.dataset.largest);
    if (file.size > largest) return resolve(`It is larger than ${largest / 1e9} GB.`);
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
    request.onload = () => resolve(request.status === 201 ? null : request.responseText.slice(0, 300));
    request.onerror = () => resolve("The upload broke off, and nothing was stored.");
    request.open("PUT", url);
    request.send(file);
  });
}

function upload(files) {
  for (const file of files) {
    const item = form.querySelector("template").content.firstElementChild.cloneNode(true);
    const query = new URLSearchParams({ folder: form.folder.value, source: form.source.value, name: file.name });
    item.firstElementChild.textContent = file.name;
    form.querySelector("ul").append(item);
    queue = queue.then(async () => {
      const problem = await put(file, `${form.action}?${query}`, item.lastElementChild);
      const outcome = Object.assign(document.createElement("small"), { textContent: problem ?? "Uploaded" });
      if (problem) outcome.className = "bad wide";
      else form.lastElementChild.hidden = false;
      item.lastElementChild.replaceWith(outcome);
    });
  }
}

picker.onchange = () => {
  upload([...picker.files]);
  picker.value = "";
};
form.onsubmit = (event) => event.preventDefault();
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (event.target.name === "file") return; // The OPML field takes its own drops.
    event.preventDefault();
    form.classList.toggle("dragging", name === "dragover");
    if (name === "drop") upload([...event.dataTransfer.files]);
  });
}
