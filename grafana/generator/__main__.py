from grafana.generator.files import FOLDER, render

for old in FOLDER.glob("*.json"):
    old.unlink()
for name, text in render().items():
    (FOLDER / name).write_text(text, encoding="utf-8")
