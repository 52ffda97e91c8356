import {
  AmbientLight,
  BufferGeometry,
  Color,
  DirectionalLight,
  DoubleSide,
  Float32BufferAttribute,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  Scene,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Surface } from "../src/lab/physics/physics.ts";
import { byId } from "./dom.ts";
import { boundaryPoint, fieldStrength } from "./geometry.ts";

const POLOIDAL_POINTS = 64;
const TOROIDAL_POINTS = 180;
const RAMP = ["#3b1c8c", "#2c6fbb", "#21a585", "#8fd744", "#fde725"].map((stop) => new Color(stop));
const UNSOLVED = new Color("#aab2bd");

/** Draws boundaries in 3D, coloured by field strength. Without WebGL it says so, and the rest of the page works. */
export function plasmaView(container: HTMLElement): (surface: Surface) => void {
  let renderer: WebGLRenderer;
  try {
    renderer = new WebGLRenderer({ antialias: true, alpha: true });
  } catch {
    container.textContent = "The 3D view needs WebGL, which this browser has turned off.";
    return () => {};
  }
  container.append(renderer.domElement);
  paintRamp(byId("ramp"));

  const camera = new PerspectiveCamera(28);
  camera.up.set(0, 0, 1);
  camera.position.set(1.7, -3.8, 4.2);
  camera.add(new DirectionalLight("white", 1.7).translateX(2).translateY(3));
  const mesh = new Mesh(new BufferGeometry(), new MeshLambertMaterial({ vertexColors: true, side: DoubleSide }));
  const scene = new Scene().add(camera, mesh, new AmbientLight("white", 1.4));
  const draw = (): void => renderer.render(scene, camera);
  new OrbitControls(camera, renderer.domElement).addEventListener("change", draw);
  new ResizeObserver(() => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(container.clientWidth, container.clientHeight);
    camera.aspect = container.clientWidth / container.clientHeight;
    camera.updateProjectionMatrix();
    draw();
  }).observe(container);

  return (surface) => {
    const { positions, strengths, triangles } = sampleSurface(surface);
    const [low, high] = [Math.min(...strengths), Math.max(...strengths)];
    const colours = strengths.map((value) =>
      surface.field ? rampColour((value - low) / (high - low || 1)) : UNSOLVED,
    );
    mesh.geometry.dispose();
    mesh.geometry = new BufferGeometry()
      .setIndex(triangles)
      .setAttribute("position", new Float32BufferAttribute(positions, 3))
      .setAttribute(
        "color",
        new Float32BufferAttribute(
          colours.flatMap(({ r, g, b }) => [r, g, b]),
          3,
        ),
      );
    mesh.geometry.computeVertexNormals();
    draw();
    byId("legend").hidden = !surface.field;
    byId("field-low").textContent = `${low.toFixed(2)} T`;
    byId("field-high").textContent = `${high.toFixed(2)} T`;
  };
}

function sampleSurface(surface: Surface): { positions: number[]; strengths: number[]; triangles: number[] } {
  const positions: number[] = [];
  const strengths: number[] = [];
  const triangles: number[] = [];
  const vertex = (around: number, across: number): number =>
    (around % TOROIDAL_POINTS) * POLOIDAL_POINTS + (across % POLOIDAL_POINTS);
  for (let around = 0; around < TOROIDAL_POINTS; around++) {
    const phi = (2 * Math.PI * around) / TOROIDAL_POINTS;
    for (let across = 0; across < POLOIDAL_POINTS; across++) {
      const theta = (2 * Math.PI * across) / POLOIDAL_POINTS;
      const { r, z } = boundaryPoint(surface, theta, phi);
      positions.push(r * Math.cos(phi), r * Math.sin(phi), z);
      strengths.push(fieldStrength(surface, theta, phi) ?? 0);
      const [corner, opposite] = [vertex(around, across), vertex(around + 1, across + 1)];
      triangles.push(corner, vertex(around + 1, across), opposite, corner, opposite, vertex(around, across + 1));
    }
  }
  return { positions, strengths, triangles };
}

function rampColour(share: number): Color {
  const position = share * (RAMP.length - 1);
  const below = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[below].clone().lerp(RAMP[below + 1], position - below);
}

function paintRamp(canvas: HTMLCanvasElement): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  for (let x = 0; x < canvas.width; x++) {
    context.fillStyle = rampColour(x / (canvas.width - 1)).getStyle();
    context.fillRect(x, 0, 1, canvas.height);
  }
}
